find_package(Qt6 6.2 REQUIRED COMPONENTS Test)

# These need no Qt, and also serve the fuzzers and the benchmark.
set(qtFree ctfwriter exercise perfettowriter printedrecord proto rtossimulation shapes systemviewwriter tracexwriter)
list(TRANSFORM qtFree REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/support/\\0.cpp")
add_library(tickscope_exercise STATIC ${qtFree})
target_include_directories(tickscope_exercise PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tickscope_exercise PUBLIC tickscope_catalog PRIVATE z)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
list(REMOVE_ITEM support ${qtFree})
add_library(tickscope_testing STATIC ${support})
target_link_libraries(tickscope_testing PUBLIC tickscope_exercise Qt6::Test PRIVATE z)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
                            "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\"")

# Few programs, as linking is slow. Each tst_NAME.cpp is one class, and one test to CTest.
function(add_test_program program)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
    add_executable(${program} ${sources})
    set_target_properties(${program} PROPERTIES AUTOMOC ON)
    target_link_libraries(${program} PRIVATE tickscope_testing)
    add_dependencies(${program} tickscope-cli)
    set(names)
    foreach(source IN LISTS sources)
        if(source MATCHES "/tst_([^/]+)\\.cpp$")
            add_test(NAME ${CMAKE_MATCH_1} COMMAND ${program} ${CMAKE_MATCH_1})
            set_tests_properties(${CMAKE_MATCH_1} PROPERTIES TIMEOUT 600)
            list(APPEND names ${CMAKE_MATCH_1})
        endif()
    endforeach()
    add_test(NAME ${program}-has-no-other-class COMMAND ${program} --classes-are ${names})
endfunction()

add_test_program(tickscope-core-tests core/*.cpp app/*.cpp)

if(TICKSCOPE_GUI)
    add_test_program(tickscope-ui-tests ui/*.cpp)
    target_link_libraries(tickscope-ui-tests PRIVATE tickscope_ui Qt6::Charts)
    add_dependencies(tickscope-ui-tests tickscope)

    file(GLOB bench CONFIGURE_DEPENDS bench/*.cpp)
    add_executable(tickscope-bench ${bench})
    target_link_libraries(tickscope-bench PRIVATE tickscope_arguments tickscope_exercise tickscope_ui ${CMAKE_DL_LIBS})
endif()

foreach(fuzzer IN ITEMS reader ctf tsdl filter printformat)
    if(TICKSCOPE_FUZZERS)
        add_executable(fuzz-${fuzzer} EXCLUDE_FROM_ALL fuzz/${fuzzer}.cpp)
        target_link_libraries(fuzz-${fuzzer} PRIVATE tickscope_exercise -fsanitize=fuzzer)
    else()
        # Only so that the compiler and clang-tidy see it.
        add_library(tickscope_fuzz_${fuzzer} OBJECT fuzz/${fuzzer}.cpp)
        target_link_libraries(tickscope_fuzz_${fuzzer} PRIVATE tickscope_exercise)
    endif()
endforeach()

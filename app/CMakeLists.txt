find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Bsd REQUIRED IMPORTED_TARGET libbsd)

# CLI11 takes long to compile, so one file wraps it for both programs.
add_library(tickscope_arguments STATIC arguments.cpp arguments.h manpage.cpp manpage.h tracearguments.cpp tracearguments.h)
target_include_directories(tickscope_arguments PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tickscope_arguments PUBLIC tickscope_catalog PRIVATE CLI11::CLI11)
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_DEFINITIONS TICKSCOPE_VERSION="${PROJECT_VERSION}")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/*.h)
add_executable(tickscope-cli ${cli_sources})
target_link_libraries(tickscope-cli PRIVATE tickscope_arguments tickscope_record PkgConfig::Bsd)
install(TARGETS tickscope-cli)

if(TICKSCOPE_GUI)
    add_executable(tickscope gui/main.cpp)
    target_link_libraries(tickscope PRIVATE tickscope_arguments tickscope_ui)
    install(TARGETS tickscope)
endif()

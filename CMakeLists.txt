cmake_minimum_required(VERSION 3.22)
project(Tickscope VERSION 0.2.0 DESCRIPTION "Viewer for kernel and firmware traces" LANGUAGES CXX)

option(TICKSCOPE_GUI "Build the window (needs Qt 6)" ON)
option(TICKSCOPE_TESTS "Build the tests and benchmarks (needs Qt Test)" ${TICKSCOPE_GUI})
option(TICKSCOPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Fused multiply-add would make printed statistics differ between CPUs.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers -ffp-contract=off
                    $<$<BOOL:${TICKSCOPE_WERROR}>:-Werror>)
add_compile_definitions(_FILE_OFFSET_BITS=64)

include(GNUInstallDirs)

add_subdirectory(core)
if(TICKSCOPE_GUI)
    find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets Charts Svg PrintSupport)
    find_package(QCustomPlotQt6 REQUIRED)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)
if(TICKSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

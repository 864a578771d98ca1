find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(LibArchive REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Re2 REQUIRED IMPORTED_TARGET re2)
find_package(tomlplusplus REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(tickscope_catalog STATIC ${sources})
target_include_directories(tickscope_catalog PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tickscope_catalog PUBLIC fmt::fmt Threads::Threads
                      PRIVATE FastFloat::fast_float ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA PkgConfig::Zstd
                              LibArchive::LibArchive simdjson::simdjson PkgConfig::Re2 tomlplusplus::tomlplusplus)

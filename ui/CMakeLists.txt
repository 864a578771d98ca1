file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(tickscope_ui STATIC ${sources})
set_target_properties(tickscope_ui PROPERTIES AUTOMOC ON)
target_include_directories(tickscope_ui PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tickscope_ui PUBLIC tickscope_catalog tickscope_record Qt6::Widgets
                      PRIVATE Qt6::Charts Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6)

set(resource_folder ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${resource_folder}/*)
qt_add_resources(tickscope_ui resources PREFIX / BASE ${resource_folder} FILES ${resources})

file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*)
qt_add_resources(tickscope_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR}
                 FILES ${manual} ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
                       ${PROJECT_SOURCE_DIR}/LICENSE)

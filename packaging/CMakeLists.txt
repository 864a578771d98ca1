set(id org.tickscope.Tickscope)

# A program's man page is its template around the options that the program itself lists.
function(install_help program)
    set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1)
    add_custom_command(OUTPUT ${page} DEPENDS ${program} ${program}.1.in make-man-page.cmake
                       COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DVERSION=${PROJECT_VERSION}
                               -DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/${program}.1.in -DPAGE=${page}
                               -DDATADIR=${CMAKE_INSTALL_FULL_DATADIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/make-man-page.cmake)
    add_custom_target(${program}-man-page ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endfunction()

install_help(tickscope-cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/samples DESTINATION ${CMAKE_INSTALL_DATADIR}/tickscope
        PATTERN index.tsv EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
              copyright
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tickscope)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tickscope
        PATTERN take-screenshots EXCLUDE)

if(TICKSCOPE_GUI)
    install_help(tickscope)
    install(FILES ${id}.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES ${id}.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo)
    install(FILES ${id}.mime.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages RENAME ${id}.xml)
    install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/tickscope.svg
            DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps RENAME ${id}.svg)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tickscope)
# The project has no mail address. Whoever hands the package on gives theirs, as to Debian's own tools.
set(maintainer_name "The Tickscope developers")
if(DEFINED ENV{DEBFULLNAME})
    set(maintainer_name $ENV{DEBFULLNAME})
endif()
set(CPACK_PACKAGE_CONTACT ${maintainer_name})
if(DEFINED ENV{DEBEMAIL})
    string(APPEND CPACK_PACKAGE_CONTACT " <$ENV{DEBEMAIL}>")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "viewer for kernel and firmware traces")
set(CPACK_PACKAGE_DESCRIPTION "Tickscope opens ftrace, Perfetto, LTTng, RTOS and firmware traces, says what
was wrong in them, and explains why a thread was late or blocked, or a CPU does
not sleep. It records this machine, a board over ssh or an Android device.
tickscope-cli prints the same tables, compares two traces, and holds one
against a budget.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt finds its plugins for X11 and Wayland, and its fonts, at run time, where dpkg-shlibdeps cannot see them.
if(TICKSCOPE_GUI)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-wayland, fontconfig")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "adb, graphviz, openssh-client, pkexec | sudo, trace-cmd")
configure_file(debian-extras.cmake.in debian-extras.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_BINARY_DIR}/debian-extras.cmake)
include(CPack)

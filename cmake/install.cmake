# What `cmake --install` puts in place. The .deb and the archive are made from the same.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(weft_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
install(TARGETS weft)
install(TARGETS weft_library EXPORT weft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/weft TYPE INCLUDE)
install(EXPORT weft NAMESPACE weft:: FILE weftConfig.cmake DESTINATION ${weft_package_folder})
write_basic_package_version_file(weftConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/weftConfigVersion.cmake DESTINATION ${weft_package_folder})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)

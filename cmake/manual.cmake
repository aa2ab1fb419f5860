# The program writes its own manual page and completions, so they are as new as its options.
include(GNUInstallDirs)

# weft_shared_file(PATH ARGUMENTS...) keeps what the program prints for these arguments as share/PATH.
function(weft_shared_file path)
  set(file "${PROJECT_BINARY_DIR}/share/${path}")
  cmake_path(GET file PARENT_PATH folder)
  add_custom_command(TARGET weft POST_BUILD BYPRODUCTS "${file}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND weft ${ARGN} > "${file}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  weft_shared_file(man/man1/weft.1 --man-page)
  weft_shared_file(bash-completion/completions/weft --completions bash)
  weft_shared_file(zsh/vendor-completions/_weft --completions zsh)
  weft_shared_file(fish/vendor_completions.d/weft.fish --completions fish)
endif()

if(WEFT_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  set(made "${PROJECT_BINARY_DIR}/share")
  install(FILES "${made}/man/man1/weft.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(DIRECTORY "${made}/bash-completion" "${made}/zsh" "${made}/fish" DESTINATION "${CMAKE_INSTALL_DATADIR}")
endif()

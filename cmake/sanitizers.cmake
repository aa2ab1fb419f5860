# Sets weft_sanitizers to those that the options ask for, and compiles everything for them.

set(weft_sanitizers)
if(WEFT_SANITIZE OR WEFT_FUZZ)
  set(weft_sanitizers address,undefined)
elseif(WEFT_SANITIZE_THREADS)
  set(weft_sanitizers thread)
else()
  return()
endif()

add_compile_options(-O1 -fsanitize=${weft_sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${weft_sanitizers})
# Relocating the sanitizers' tables would take most of a short run.
add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
if(WEFT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -Wno-sign-conversion)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-maybe-uninitialized) # the added checks make it see paths that cannot be taken
  # As shared libraries, the two runtimes each have a log of their own, and only one of them heeds log_path.
  add_link_options("$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-static-libasan;-static-libubsan>")
endif()

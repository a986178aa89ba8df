# The Python module holds the static libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(MSVC)
  # It fuses no arithmetic by default.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/utf-8;/bigobj;/permissive-;/Zc:preprocessor;/Zc:__cplusplus>")
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=/utf-8,/bigobj,/Zc:preprocessor>")
  set(light_optimisation /O1)
  return()
endif()

set(light_optimisation -O1)
# Without contraction, shared arithmetic gives the same bits on every backend.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-psabi;-ffp-contract=off;-fno-math-errno>")
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-ffp-contract=off>")
# GCC 12 sees an overlap in ordinary string concatenation (its bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
# Clang reports the deprecated calls within GCC 12's own std::stable_sort. GCC still reports this project's.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
# ccache needs this to see through a precompiled header.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>)
# Nothing replaces the functions of the Python module, so they may still be inlined.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-semantic-interposition>)

if(CELLREEL_TSAN)
  add_compile_options(-fsanitize=thread -g1 -O1)
  add_link_options(-fsanitize=thread)
endif()

if(CELLREEL_ASAN)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -O1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CELLREEL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -g1 -O1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

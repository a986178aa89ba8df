# Writes OUTPUT, a source with a function in `cellreel::embedded` for each of FILES, which has its name and gives its bytes.
# Compilers take far less time over words than over bytes.
set(source "#include <string_view>\nnamespace cellreel::embedded {\n")
foreach(file IN LISTS FILES)
  cmake_path(GET file STEM stem)
  string(REPLACE "-" "" name ${stem})
  file(SIZE ${file} size)
  file(READ ${file} digits HEX)
  math(EXPR missing "(8 - ${size} % 8) % 8")
  string(REPEAT 00 ${missing} padding)
  string(REGEX REPLACE "(..)(..)(..)(..)(..)(..)(..)(..)" "0x\\8\\7\\6\\5\\4\\3\\2\\1,\n" words "${digits}${padding}")
  string(APPEND source "static const unsigned long long ${name}Words[] = {${words}};\n"
    "std::string_view ${name}() { return {reinterpret_cast<const char*>(${name}Words), ${size}}; }\n")
endforeach()
file(WRITE ${OUTPUT} "${source}}\n")

# Writes OUTPUT, a C++ file that holds each Limn file under FOLDER. If BARE, they lose their comments and their
# indentation, but no line.
file(GLOB_RECURSE paths RELATIVE ${FOLDER} ${FOLDER}/*.limn)
set(rows "")
foreach(path IN LISTS paths)
  file(READ ${FOLDER}/${path} text)
  if(BARE)
    string(REGEX REPLACE " *//[^\n]*" "" text "${text}")
    string(REGEX REPLACE "\n +" "\n" text "${text}")
  endif()
  string(APPEND rows "    {\"${path}\", R\"limn(${text})limn\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"compiler/standard_library.hpp\"

std::span<const limn::StandardFile> limn::standard_files() {
  static constexpr StandardFile files[] = {
${rows}  };
  return files;
}
")

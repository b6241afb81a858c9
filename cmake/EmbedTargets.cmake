# Writes OUTPUT, the C file behind hwdb/builtin.h and hwdb/read/defaults.h, from targets/*.yaml and defaults.yaml in
# FOLDER. Run with `cmake -P`.
function(read_bytes file)
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  set(bytes "${bytes}" PARENT_SCOPE)
endfunction()

read_bytes(${FOLDER}/defaults.yaml)
string(APPEND arrays "#include \"hwdb/read/defaults.h\"\nconst unsigned char defaults_yaml[] = {${bytes}};\n"
                     "const size_t defaults_yaml_length = sizeof defaults_yaml;\n")
file(GLOB files ${FOLDER}/targets/*.yaml)
set(index 0)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WLE)
  read_bytes(${file})
  string(APPEND arrays "static const unsigned char text${index}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${name}\", text${index}, sizeof text${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"hwdb/builtin.h\"\n${arrays}const BuiltinTarget builtin_targets[] = {\n${rows}    {0},\n};\n")

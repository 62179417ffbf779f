# How every Lockstep target is declared.

set(LOCKSTEP_WARNINGS -Wall -Wextra -Wconversion)
if(LOCKSTEP_WERROR)
  list(APPEND LOCKSTEP_WARNINGS -Werror)
endif()

# Compiles TARGET with the project's warnings.
function(lockstep_warnings target)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${LOCKSTEP_WARNINGS}>")
endfunction()

# Headers are included by their path from the project's root, yet the root is on no include path.
# Instead a target publishes a directory that holds only a link to PATH, a folder or a header.
# Including a folder that a target does not depend on therefore fails to compile.
function(lockstep_publish target scope path)
  file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${path})
  set(view ${PROJECT_BINARY_DIR}/include/${target})
  get_filename_component(parent ${view}/${relative} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${path} ${view}/${relative} SYMBOLIC)
  target_include_directories(${target} ${scope} ${view})
endfunction()

# lockstep_library(NAME SOURCES ... [PUBLIC targets...] [PRIVATE targets...])
#
# Declares the current folder as the static library lockstep_NAME.
function(lockstep_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(target lockstep_${name})
  add_library(${target} STATIC ${arg_SOURCES})
  lockstep_publish(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  lockstep_warnings(${target})
  if(LOCKSTEP_UNITY AND NOT CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  endif()
endfunction()

# lockstep_module(NAME SOURCES ... [PRIVATE targets...])
#
# Declares a module that the program loads at run time, so that it starts without the module's
# libraries.
function(lockstep_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  set(target lockstep_${name})
  add_library(${target} MODULE ${arg_SOURCES})
  lockstep_publish(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lockstep
    INSTALL_RPATH_USE_LINK_PATH ON)
  lockstep_warnings(${target})
  add_dependencies(lockstep_modules ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/lockstep COMPONENT program)
endfunction()
add_custom_target(lockstep_modules)

# lockstep_embed(TARGET NAME FILES...)
#
# Gives TARGET the include file NAME.inc: a comma-separated list of {"stem", "text"} pairs.
function(lockstep_embed target name)
  set(text "")
  foreach(file IN LISTS ARGN)
    get_filename_component(path ${file} ABSOLUTE)
    get_filename_component(stem ${file} NAME_WLE)
    file(READ ${path} content)
    string(APPEND text "{\"${stem}\", R\"embedded(${content})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(WRITE ${folder}/${name}.new "${text}")
  file(COPY_FILE ${folder}/${name}.new ${folder}/${name}.inc ONLY_IF_DIFFERENT)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# Bundles the web viewer into the source file that serves it. ./dev installs the npm packages.
# Without them, or without Node, the server has no page and says so.
option(ORRERY_WEB "Build the web viewer into the server, if Node is there" ON)
find_program(ORRERY_NODE node)

function(orrery_embed_page source)
  set(root ${PROJECT_SOURCE_DIR})
  if(NOT (ORRERY_WEB AND ORRERY_NODE AND EXISTS ${root}/node_modules/esbuild))
    return()
  endif()
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${root}/clients/web/src/* ${root}/clients/typescript/src/*)
  set(page ${PROJECT_BINARY_DIR}/web/page.inc)
  add_custom_command(OUTPUT ${page}
    COMMAND flatbuffers::flatc --ts -o ${root}/clients/typescript/generated ${root}/protocol/orrery.fbs
    COMMAND ${ORRERY_NODE} ${root}/clients/web/build.js ${page}
    DEPENDS ${inputs} ${root}/clients/web/build.js ${root}/package-lock.json ${root}/protocol/orrery.fbs
    COMMENT "Bundling the web viewer")
  set_source_files_properties(${source} PROPERTIES
    COMPILE_DEFINITIONS ORRERY_HAS_PAGE INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/web OBJECT_DEPENDS ${page})
  set(ORRERY_HAS_PAGE ON CACHE INTERNAL "")
endfunction()

unset(ORRERY_HAS_PAGE CACHE)
find_package(FlatBuffers REQUIRED)

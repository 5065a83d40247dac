# The TypeScript package in Node, and the viewer in Chromium. Each file is one test to CTest.
if(NOT ORRERY_HAS_PAGE)
  return()
endif()

set(names golden live nonsense scenes service tls viewer)
list(TRANSFORM names APPEND .test.ts OUTPUT_VARIABLE entries)
list(TRANSFORM names APPEND .test.mjs OUTPUT_VARIABLE bundles)
list(TRANSFORM bundles PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
file(GLOB inputs CONFIGURE_DEPENDS *.ts)
add_custom_command(OUTPUT ${bundles}
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild ${entries} --bundle --platform=node --format=esm
          --external:playwright-core --sourcemap --log-level=warning --out-extension:.js=.mjs
          --outdir=${CMAKE_CURRENT_BINARY_DIR}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${inputs} ${PROJECT_BINARY_DIR}/web/page.inc)
add_custom_target(web_tests ALL DEPENDS ${bundles})
add_dependencies(web_tests orrery-server orrery-viewer test-game-server)

foreach(name bundle IN ZIP_LISTS names bundles)
  add_test(NAME Web.${name} COMMAND ${ORRERY_NODE} --enable-source-maps ${bundle})
  set_tests_properties(Web.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "ORRERY_BIN=$<TARGET_FILE_DIR:orrery-server>;ORRERY_TESTS=${PROJECT_SOURCE_DIR}/tests")
endforeach()
# Drawing in software takes every core.
set_tests_properties(Web.scenes Web.viewer PROPERTIES RUN_SERIAL ON)

# The TypeScript package in Node, and the viewer in Chromium. Each file is one test to CTest.
if(NOT ORRERY_HAS_PAGE)
  return()
endif()

add_executable(test-workshop-server workshop.cpp)
target_link_libraries(test-workshop-server PRIVATE orrery::server)
target_compile_options(test-workshop-server PRIVATE ${unoptimised})

set(in_browser camera colliders drawings editing matches navigation panels playing reload scenes
               shooter truth viewer)
set(names assets clocks crossing golden ground live models nonsense predictor presenter service tls
          transport ${in_browser})
# The last is bundled for .ci/full, which builds its WebAssembly.
list(APPEND names wasm)
list(TRANSFORM names APPEND .test.ts OUTPUT_VARIABLE entries)
list(TRANSFORM names APPEND .test.mjs OUTPUT_VARIABLE bundles)
list(TRANSFORM bundles PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
# A program for tests/languages/matches_test.py.
set(follower ${CMAKE_CURRENT_BINARY_DIR}/follower.mjs)
file(GLOB inputs CONFIGURE_DEPENDS *.ts)
add_custom_command(OUTPUT ${bundles} ${follower}
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild ${entries} follower.ts
          --bundle --platform=node --format=esm
          --external:playwright-core --sourcemap --log-level=warning --out-extension:.js=.mjs
          --outdir=${CMAKE_CURRENT_BINARY_DIR}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${inputs} ${PROJECT_BINARY_DIR}/web/page.inc)
add_custom_target(web_tests ALL DEPENDS ${bundles})
add_dependencies(web_tests orrery-server orrery-viewer test-game-server test-workshop-server
                 test-tiny-1 test-tiny-2 test-yard-server bazaar-server)

list(POP_BACK names)
list(POP_BACK bundles)
foreach(name bundle IN ZIP_LISTS names bundles)
  add_test(NAME Web.${name} COMMAND ${ORRERY_NODE} --enable-source-maps ${bundle})
  set_tests_properties(Web.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "ORRERY_BIN=$<TARGET_FILE_DIR:orrery-server>;ORRERY_TESTS=${PROJECT_SOURCE_DIR}/tests")
endforeach()
# Drawing in software takes every core.
list(TRANSFORM in_browser PREPEND Web.)
set_tests_properties(${in_browser} PROPERTIES RUN_SERIAL ON)

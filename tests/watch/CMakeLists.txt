# `run --watch`, with two versions of one game.
foreach(version 1 2)
  add_executable(test-tiny-${version} tiny.cpp)
  target_link_libraries(test-tiny-${version} PRIVATE orrery::server)
  target_compile_definitions(test-tiny-${version} PRIVATE TINY_VERSION=${version})
  target_compile_options(test-tiny-${version} PRIVATE ${unoptimised})
endforeach()

orrery_python_tests(watch.reload_test Reloads FailedReloads)
orrery_python_tests(watch.scene_edits_test SceneEdits)
orrery_python_tests(watch.clients_test ClientsAcrossAReload)

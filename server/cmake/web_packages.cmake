# In another project's build there is no ./dev to install the web viewer's npm packages.
if(ORRERY_WEB AND NOT EXISTS ${PROJECT_SOURCE_DIR}/node_modules/esbuild)
  message(STATUS "Installing the npm packages of Orrery's web viewer")
  execute_process(COMMAND npm ci --omit=dev --loglevel=error
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE outcome OUTPUT_QUIET)
  if(NOT outcome EQUAL 0)
    message(WARNING "npm failed (${outcome}), so Orrery will have no web viewer. "
                    "Install Node and npm, or set ORRERY_WEB=OFF.")
  endif()
endif()

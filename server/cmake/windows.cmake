# What a build for Windows adds: settings for the system's headers, and OpenSSL's DLLs beside ours.
add_compile_definitions(_WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN)
target_link_libraries(asio INTERFACE ws2_32 mswsock)
# A unit has more sections than an ordinary object file can number.
add_compile_options($<IF:$<BOOL:${MSVC}>,/bigobj,-Wa$<COMMA>-mbig-obj>)

cmake_path(GET OPENSSL_INCLUDE_DIR PARENT_PATH openssl)
file(GLOB openssl_dlls ${openssl}/bin/libcrypto-*.dll ${openssl}/bin/libssl-*.dll)
file(COPY ${openssl_dlls} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
if(PROJECT_IS_TOP_LEVEL AND CMAKE_CROSSCOMPILING)
  # With these, the installed package is all that another cross build needs.
  install(FILES ${openssl_dlls} TYPE BIN)
  install(FILES ${OPENSSL_CRYPTO_LIBRARY} ${OPENSSL_SSL_LIBRARY} TYPE LIB)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/mingw.cmake DESTINATION .)
endif()

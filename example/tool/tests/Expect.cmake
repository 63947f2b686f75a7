# Runs TOOL with ARGUMENTS, and fails unless it exits with STATUS and its output matches PATTERN.
execute_process(COMMAND "${TOOL}" ${ARGUMENTS} RESULT_VARIABLE status
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT status STREQUAL STATUS OR NOT output MATCHES "${PATTERN}")
  message(FATAL_ERROR "Expected status ${STATUS} and\n${PATTERN}\nGot ${status} and\n${output}")
endif()

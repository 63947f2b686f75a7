# cmake -P ExpectError.cmake -- COMPILER ARGUMENT...
# Succeeds if the compiler refuses the source in a few lines, which hold the text that the source's
# first line gives. It leaves an empty object file, so that the build knows the check is done.

cmake_minimum_required(VERSION 3.22)

# GCC takes three lines for each place that it cites, and more for the includes that lead there.
set(most_lines 25)

math(EXPR last "${CMAKE_ARGC} - 1")
foreach(i RANGE 4 ${last})
  if(previous STREQUAL "-c")
    set(source "${CMAKE_ARGV${i}}")
  elseif(previous STREQUAL "-o")
    set(object "${CMAKE_ARGV${i}}")
  endif()
  set(previous "${CMAKE_ARGV${i}}")
  list(APPEND command "${previous}")
endforeach()

file(READ "${source}" code)
string(REGEX MATCH "// Error: ([^\n]+)" _ "${code}")
set(text "${CMAKE_MATCH_1}")

execute_process(COMMAND ${command} RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
string(REGEX MATCHALL "\n" lines "${said}")
list(LENGTH lines count)
# The source lines that the compiler quotes are not its message.
string(REGEX REPLACE "\n *[0-9]* \\|[^\n]*" "" own_words "${said}")
string(FIND "${own_words}" "${text}" place)

if(status EQUAL 0)
  set(fault "compiles")
elseif(place EQUAL -1)
  set(fault "is refused without the words '${text}'")
elseif(count GREATER most_lines)
  set(fault "is refused in ${count} lines, which is more than ${most_lines}")
endif()
if(DEFINED fault)
  file(REMOVE "${object}")
  message(NOTICE "${said}")
  message(FATAL_ERROR "${source} ${fault}")
endif()
file(WRITE "${object}" "")

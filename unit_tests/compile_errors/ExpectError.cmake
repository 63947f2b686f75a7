# cmake -P ExpectError.cmake -- COMPILER ARGUMENT...
# Succeeds if the compiler refuses the source in a few lines, which hold the text that the source's
# first line gives. It leaves an empty object file, so that the build knows the check is done.

cmake_minimum_required(VERSION 4.4)

# GCC takes two lines of its own words for each place that it cites.
set(most_lines 16)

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
# The source lines that the compiler quotes, and the includes that lead there, are not its message.
string(REGEX REPLACE "\n *[0-9]* \\|[^\n]*" "" own_words "\n${said}")
string(REGEX REPLACE "\n(In file included| +) from [^\n]*" "" own_words "${own_words}")
string(STRIP "${own_words}" own_words)
string(REGEX MATCHALL "\n" lines "${own_words}\n")
list(LENGTH lines count)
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

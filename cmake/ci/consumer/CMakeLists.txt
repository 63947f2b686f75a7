# A project that takes Keyfold from a git repository, which FetchContent adds as a subdirectory.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Keyfold GIT_REPOSITORY "${KEYFOLD_REPOSITORY}" GIT_TAG "${KEYFOLD_COMMIT}")
FetchContent_MakeAvailable(Keyfold)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Keyfold::keyfold)

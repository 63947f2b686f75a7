# Configures if, and only if, CMake finds PACKAGE in VERSION or later.
cmake_minimum_required(VERSION 4.4)
project(Probe LANGUAGES CXX)
find_package(${PACKAGE} ${VERSION} REQUIRED)

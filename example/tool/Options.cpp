#include "Options.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <string>
#include <variant>

namespace tool {

std::variant<Options, int> parse_options(int argc, const char* const* argv) {
  constexpr int usage_error = 2;
  constexpr int max_repeat = 1'000'000;
  // An unset shell variable must not pass for an argument that was left out.
  const auto file_or = [](const char* dash) {
    return CLI::Validator(
        [dash](std::string& path) {
          if (path == "-") path = dash;
          return path.empty() ? "the file name is empty" : "";
        },
        "");
  };

  Options options;
  CLI::App app("Multiplies two sparse matrices, C = A B, and prints the size, norm and timings.",
               "keyfold-spgemm");
  app.add_option("A", options.a, "Matrix Market file, plain or gzipped (default: a 2-D Laplacian)")
      ->type_name("FILE")
      ->transform(file_or("/dev/stdin"));
  app.add_option("B", options.b, "The same (default: A)")
      ->type_name("FILE")
      ->transform(file_or("/dev/stdin"));
  app.add_option("-o,--output", options.output, "Write C there, gzipped if it ends in .gz")
      ->type_name("FILE")
      ->transform(file_or("/dev/stdout"));
  app.add_flag("--transpose-a", options.transpose_a, "Use the transpose of A, not conjugated");
  app.add_flag("--transpose-b", options.transpose_b, "Use the transpose of B, not conjugated");
  app.add_option("--repeat", options.repeat, "Print the median times of this many runs")
      ->check(CLI::Range(1, max_repeat));
  app.set_version_flag("--version", "keyfold-spgemm " KEYFOLD_VERSION);
  app.footer(
      "The FILE - is the standard input or output.\n"
      "Exit status: 0 on success, 1 if the work failed, 2 for a wrong command line.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : usage_error;
  }
  return options;
}

}  // namespace tool

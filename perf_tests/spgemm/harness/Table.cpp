#include "Table.hpp"

#include "../Methods.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

using Figure = std::optional<double>;

struct Column {
  std::string heading;
  std::string subheading;
  int decimals;
  std::function<Figure(const TableRow&)> figure;
  bool has_mean = true;
};

const Measurement* timed(const TableRow& row, std::size_t method) {
  const auto& cell = row.measurements[method];
  return cell && cell->outcome == Measurement::Outcome::timed ? &*cell : nullptr;
}

/// The least time that Keyfold, or else any peer, took for `phase`.
Figure best_time(const std::vector<Method>& methods, const TableRow& row, bool keyfold,
                 Phase phase) {
  Figure best;
  for (std::size_t m = 0; m < methods.size(); ++m) {
    const Measurement* cell = timed(row, m);
    if (cell != nullptr && (keyfold ? is_keyfold : is_peer)(methods[m]) &&
        methods[m].phase == phase) {
      best = std::min(best.value_or(cell->ms), cell->ms);
    }
  }
  return best;
}

Column speedup(const std::vector<Method>& methods, const char* name, Phase theirs, Phase ours) {
  return {"speed-up", name, 2, [&methods, theirs, ours](const TableRow& row) {
            const Figure peer = best_time(methods, row, false, theirs);
            const Figure keyfold = best_time(methods, row, true, ours);
            return peer && keyfold ? Figure(*peer / *keyfold) : Figure();
          }};
}

/// A figure from the measurements of one method.
Column of_method(std::string heading, std::string subheading, int decimals, std::size_t method,
                 double (*figure)(const Measurement&)) {
  return {std::move(heading), std::move(subheading), decimals, [=](const TableRow& row) {
            const Measurement* cell = timed(row, method);
            return cell != nullptr ? Figure(figure(*cell)) : Figure();
          }};
}

std::vector<Column> make_columns(const std::vector<Method>& methods) {
  const auto count = [](const char* name, const char* unit, int decimals, double scale,
                        std::int64_t TableRow::* member) {
    return Column{name, unit, decimals,
                  [=](const TableRow& row) {
                    return row.*member > 0 ? Figure(static_cast<double>(row.*member) / scale)
                                           : Figure();
                  },
                  false};
  };
  std::vector columns{count("rows", "", 0, 1, &TableRow::rows),
                      count("terms", "M", 2, 1e6, &TableRow::products),
                      count("nnz(C)", "M", 2, 1e6, &TableRow::nnz)};
  for (const Phase phase :
       {Phase::first, Phase::unsorted, Phase::plan, Phase::reuse, Phase::checked}) {
    for (std::size_t m = 0; m < methods.size(); ++m) {
      if (methods[m].phase != phase) continue;
      const std::string& library = methods[m].library;
      columns.push_back(of_method(library, name_of(methods[m]).substr(library.size() + 1), 3, m,
                                  [](const Measurement& cell) { return cell.ms; }));
    }
  }
  columns.push_back(speedup(methods, "first", Phase::first, Phase::first));
  columns.push_back(speedup(methods, "unsorted", Phase::unsorted, Phase::first));
  columns.push_back(speedup(methods, "reuse", Phase::reuse, Phase::reuse));
  columns.push_back(speedup(methods, "checked", Phase::reuse, Phase::checked));
  for (std::size_t m = 0; m < methods.size(); ++m) {
    if (!is_keyfold(methods[m]) || methods[m].phase >= Phase::reuse) continue;
    const char* heading = methods[m].phase == Phase::first ? "space" : "plan";
    columns.push_back(of_method(heading, "/ABC", 2, m, [](const Measurement& cell) {
      return static_cast<double>(cell.workspace_bytes) / static_cast<double>(cell.matrix_bytes);
    }));
    columns.back().has_mean = false;
  }
  return columns;
}

std::string format(Figure figure, int decimals) {
  if (!figure) return "-";
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << *figure;
  return text.str();
}

/// A column's headings, figures and mean from top to bottom; nothing if it has no figure.
std::vector<std::string> render(const Column& column, const std::vector<TableRow>& rows) {
  std::vector<std::string> cells{column.heading, column.subheading};
  double log_sum = 0;
  int figures = 0;
  for (const TableRow& row : rows) {
    const Figure figure = column.figure(row);
    cells.push_back(format(figure, column.decimals));
    if (!figure) continue;
    log_sum += std::log(*figure);
    ++figures;
  }
  if (figures == 0) return {};
  cells.push_back(column.has_mean ? format(std::exp(log_sum / figures), column.decimals) : "");
  return cells;
}

void print_grid(std::ostream& out, const std::vector<std::vector<std::string>>& grid) {
  for (std::size_t line = 0; line < grid[0].size(); ++line) {
    for (const auto& cells : grid) {
      if (cells.empty()) continue;
      const auto width = std::ranges::max(cells, {}, &std::string::size).size();
      out << (&cells == grid.data() ? std::left : std::right) << std::setw(static_cast<int>(width))
          << cells[line] << (&cells == &grid.back() ? "" : " ");
    }
    out << '\n';
  }
}

void print_notes(std::ostream& out, const std::string& subject, const Measurement& cell) {
  if (!cell.kernels.empty()) out << subject << ", " << format(cell.ms, 3) << " ms\n";
  for (const KernelTime& kernel : cell.kernels) {
    out << std::right << std::setw(12) << format(kernel.ms, 3) << " ms " << std::setw(3)
        << kernel.launches << "x " << kernel.label << '\n';
  }
  if (cell.outcome == Measurement::Outcome::failed) {
    out << subject << " failed: " << cell.message << '\n';
  } else if (cell.outcome == Measurement::Outcome::wrong) {
    out << subject << " is WRONG: " << cell.message << '\n';
  }
}

}  // namespace

void print_table(std::ostream& out, const std::vector<Method>& methods,
                 const std::vector<TableRow>& rows) {
  std::vector<std::vector<std::string>> grid{{"input", "(times in ms)"}};
  for (const TableRow& row : rows) grid[0].push_back(row.input);
  grid[0].emplace_back("geometric mean");
  for (const Column& column : make_columns(methods)) grid.push_back(render(column, rows));
  print_grid(out, grid);

  for (const TableRow& row : rows) {
    for (std::size_t m = 0; m < methods.size(); ++m) {
      const auto& cell = row.measurements[m];
      if (cell) print_notes(out, row.input + " " + name_of(methods[m]), *cell);
    }
  }
}

}  // namespace bench

#include "core/methods/tracking/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cellreel {

std::vector<int> assignOptimally(const std::vector<std::vector<Option>>& rows, int columnCount) {
  struct Column {
    int row = -1;
    double price = 0;
    double distance = HUGE_VAL;
    int reachedFrom = -1;
    bool settled = false;
  };
  // Each row has one further column of its own, which stands for none.
  std::vector<Column> columns(columnCount + rows.size());
  std::vector<int> chosen(rows.size(), -1);
  std::vector<int> touched;
  std::vector<std::pair<double, int>> queue;

  const auto costOf = [&](int row, int column) {
    return column >= columnCount ? 0 : std::ranges::find(rows[row], column, &Option::column)->cost;
  };
  const auto spreadFrom = [&](int row, double distance) {
    const auto reach = [&](Option option) {
      Column& column = columns[option.column];
      const double total = distance + option.cost - column.price;
      if (column.settled || total >= column.distance) return;
      if (column.reachedFrom < 0) touched.push_back(option.column);
      column.distance = total;
      column.reachedFrom = row;
      queue.emplace_back(-total, option.column);
      std::ranges::push_heap(queue);
    };
    for (const Option option : rows[row]) reach(option);
    reach({columnCount + row, 0});
  };

  for (int start = 0; start < std::ssize(rows); ++start) {
    spreadFrom(start, 0);
    int end = -1;
    while (end < 0) {
      std::ranges::pop_heap(queue);
      const int index = queue.back().second;
      queue.pop_back();
      Column& column = columns[index];
      if (std::exchange(column.settled, true)) continue;
      if (column.row < 0)
        end = index;
      else
        spreadFrom(column.row, column.distance - costOf(column.row, index) + column.price);
    }

    const double shortest = columns[end].distance;
    for (int index = end; index >= 0;) {
      columns[index].row = columns[index].reachedFrom;
      std::swap(index, chosen[columns[index].row]);
    }
    for (const int index : touched) {
      const Column& column = columns[index];
      columns[index] = {column.row, column.price + (column.settled ? column.distance - shortest : 0)};
    }
    touched.clear();
    queue.clear();
  }
  std::ranges::replace_if(chosen, [&](int column) { return column >= columnCount; }, -1);
  return chosen;
}

}  // namespace cellreel

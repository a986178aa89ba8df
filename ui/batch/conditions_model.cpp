#include "ui/batch/conditions_model.hpp"

#include "core/base/error.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

Conditions ConditionsModel::filled() const {
  Conditions kept = all_;
  std::erase_if(kept.rows, [](const Conditions::Row& row) { return row.values.front().empty(); });
  for (auto column = std::ssize(kept.columns) - 1; column > 0; --column) {
    if (std::ranges::any_of(kept.rows, [&](const Conditions::Row& row) { return !row.values[column].empty(); }))
      continue;
    kept.columns.erase(kept.columns.begin() + column);
    for (Conditions::Row& row : kept.rows) row.values.erase(row.values.begin() + column);
  }
  return kept;
}

Conditions ConditionsModel::conditions() const {
  const Conditions typed = filled();
  return typed.empty() ? Conditions() : parseConditions(typed.csv());
}

void ConditionsModel::setConditions(const Conditions& conditions) {
  const Conditions before = filled();
  arrange(conditions, sites_);
  earlier_.push_back(before);
}

void ConditionsModel::undo() {
  if (earlier_.empty()) return;
  arrange(earlier_.back(), sites_);
  earlier_.pop_back();
}

void ConditionsModel::arrange(Conditions conditions, const std::vector<Site>& sites) {
  const std::vector<int> given = rowsOfSites(conditions, sites);
  const Conditions blank{{}, blankRowsFor(sites)};
  const std::vector<int> blanks = rowsOfSites(blank, sites);
  std::vector<Conditions::Row> rows;
  std::set<const Conditions::Row*> placed;
  const auto place = [&](const Conditions::Row& row) {
    if (placed.insert(&row).second) rows.push_back(row);
  };
  std::vector<std::optional<Well>> wells;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    place(given[site] >= 0 ? conditions.rows[given[site]] : blank.rows.at(blanks[site]));
    wells.resize(rows.size(), rows.back().well ? rows.back().well : sites[site].sureWell());
  }
  beginResetModel();
  wells_ = wells;
  std::ranges::for_each(conditions.rows, place);
  all_ = {conditions.columns.empty() ? Words{"condition"} : conditions.columns, rows};
  if (!columnAbout(Topic::Dose, all_.columns)) all_.columns.emplace_back("dose");
  if (!columnAbout(Topic::Replicate, all_.columns)) all_.columns.emplace_back("replicate");
  for (Conditions::Row& row : all_.rows) row.values.resize(all_.columns.size());
  sites_ = sites;
  endResetModel();
}

void ConditionsModel::change(const std::function<void()>& edit) {
  earlier_.push_back(filled());
  edit();
  emit dataChanged(index(0, 0), index(rowCount({}) - 1, columnCount({}) - 1));
}

QString ConditionsModel::nameOf(int row) const {
  const Conditions::Row& own = all_.rows.at(row);
  QStringList parts{qt(Path(own.movie).filename().string())};
  if (own.well && !parts.front().contains(qt(own.well->name()))) parts << qt(own.well->name());
  if (own.position) parts << tr("position %1").arg(*own.position);
  return parts.join(' ').trimmed();
}

std::pair<QString, QString> ConditionsModel::treatmentOf(int row) const {
  const Words& values = all_.rows.at(row).values;
  return {qt(values.front()), qt(values[columnOf(Topic::Dose)])};
}

void ConditionsModel::paint(const QList<int>& rows, const QString& condition, const QString& dose,
                            const QString& replicate) {
  change([&] {
    for (const int row : rows) {
      Words& values = all_.rows.at(row).values;
      if (!condition.isEmpty()) values.front() = condition.toStdString();
      if (!condition.isEmpty() || !dose.isEmpty()) values[columnOf(Topic::Dose)] = dose.toStdString();
      if (!replicate.isEmpty()) values[columnOf(Topic::Replicate)] = replicate.toStdString();
      if ((condition + dose + replicate).isEmpty()) values.assign(values.size(), {});
    }
  });
}

void ConditionsModel::fill(const QModelIndex& corner, const std::vector<Words>& cells) {
  for (const Words& line : cells)
    if (!corner.isValid() || corner.row() + cells.size() > all_.rows.size() ||
        corner.column() + line.size() > all_.columns.size())
      throw InputError(
          "These cells do not fit into the table from the selected one on. A whole list or grid needs its headings.");
  change([&] {
    for (std::size_t line = 0; line < cells.size(); ++line)
      std::ranges::copy(cells[line], all_.rows[corner.row() + line].values.begin() + corner.column());
  });
}

QVariant ConditionsModel::data(const QModelIndex& index, int role) const {
  return role == Qt::DisplayRole || role == Qt::EditRole ? qt(all_.rows.at(index.row()).values.at(index.column()))
                                                         : QVariant();
}

QVariant ConditionsModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole) return {};
  return orientation == Qt::Horizontal ? qt(all_.columns.at(section)) : nameOf(section);
}

bool ConditionsModel::setData(const QModelIndex& index, const QVariant& value, int /*role*/) {
  fill(index, {{value.toString().trimmed().toStdString()}});
  return true;
}

}  // namespace cellreel::ui

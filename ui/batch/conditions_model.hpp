#pragma once

#include <QAbstractTableModel>

#include "core/results/experiment/conditions.hpp"
#include "core/results/experiment/headings.hpp"

namespace cellreel::ui {

/// A row for each well or movie, and a column for each thing that is noted about it.
class ConditionsModel : public QAbstractTableModel {
  Q_OBJECT

 public:
  /// These two throw, and change nothing, if a site would get two rows.
  void setSites(const std::vector<Site>& sites) { arrange(filled(), sites); }
  void setConditions(const Conditions& conditions);
  /// As a file with this text would give them. Throws if it would be refused.
  Conditions conditions() const;
  const std::vector<Site>& sites() const { return sites_; }

  /// The first rows; the others fit none of the sites.
  int rowsInUse() const { return static_cast<int>(wells_.size()); }
  QString nameOf(int row) const;
  std::optional<Well> wellOf(int row) const { return wells_.at(row); }
  /// Its condition and dose.
  std::pair<QString, QString> treatmentOf(int row) const;
  /// A dose or a replicate may be painted alone. Three blanks erase the rows.
  void paint(const QList<int>& rows, const QString& condition, const QString& dose, const QString& replicate);
  /// Rows of cells, from this one on.
  void fill(const QModelIndex& corner, const std::vector<Words>& cells);

  int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(all_.rows.size()); }
  int columnCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(all_.columns.size()); }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return QAbstractTableModel::flags(index) | Qt::ItemIsEditable;
  }
  bool setData(const QModelIndex& index, const QVariant& value, int role) override;

  void undo();

 private:
  /// Without the rows and columns that say nothing.
  Conditions filled() const;
  void arrange(Conditions conditions, const std::vector<Site>& sites);
  std::size_t columnOf(Topic topic) const { return columnAbout(topic, all_.columns).value(); }
  void change(const std::function<void()>& edit);

  std::vector<Site> sites_;
  /// With blank rows, and always with the columns of the dose and the replicate.
  Conditions all_{{"condition", "dose", "replicate"}, {}};
  /// One for each row in use.
  std::vector<std::optional<Well>> wells_;
  std::vector<Conditions> earlier_;
};

}  // namespace cellreel::ui

#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QTreeWidget>

#include "core/formats/roi/shape_files.hpp"
#include "core/jobs/export/refusals.hpp"
#include "ui/common/ask_for_path.hpp"
#include "ui/common/plot.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/regions/region_views.hpp"

namespace cellreel::ui {
namespace {

class ShapeList : public QWidget {
 public:
  explicit ShapeList(Workspace& workspace) : document_(workspace.document), shapes_(workspace.shapes) {
    named(list_, tr("Regions"))->setColumnCount(2);
    list_->setHeaderHidden(true);
    list_->setRootIsDecorated(false);
    list_->setMinimumHeight(40);
    list_->setToolTip(tr("Draw regions with the toolbar's shapes. Double-click a name to change it."));
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    list_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    list_->installEventFilter(this);
    connect(list_, &QTreeWidget::itemActivated, this, [this](QTreeWidgetItem* item) { list_->editItem(item, 0); });
    connect(list_, &QTreeWidget::itemChanged, this, &ShapeList::rename);
    connect(list_, &QTreeWidget::currentItemChanged, this, [this] {
      if (!refreshing_) shapes_.select(list_->currentIndex().row());
    });
    connect(&shapes_, &ShapeSelection::changed, this, &ShapeList::refresh);

    QAction* importing = addAction(tr("Import…"), this, [this] {
      askForPath(window(), PathKind::ToOpen, tr("Import ImageJ ROIs"), tr("ImageJ ROIs (*.zip *.roi)"), {},
                 [this](const QString& path) { attempt([&] { shapes_.add(readShapes(path.toStdString())); }); });
    });
    importing->setToolTip(tr("Add the regions of an ImageJ ROI set."));
    export_->setToolTip(tr("Save the regions as an ImageJ ROI set."));
    QLayout* buttons =
        row({named(actionButton(importing), tr("Import regions")), named(actionButton(export_), tr("Export regions")),
             nullptr, named(actionButton(delete_), tr("Delete the region"))});
    setLayout(column({{list_, 1}, buttons}, {.spacing = 2}));
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refresh(); }

  /// Otherwise the key would delete the selected stage.
  bool eventFilter(QObject* /*target*/, QEvent* event) override {
    const auto* key = dynamic_cast<QKeyEvent*>(event);
    if (key == nullptr || key->key() != Qt::Key_Delete) return false;
    event->accept();
    if (event->type() == QEvent::KeyPress) shapes_.remove();
    return true;
  }

 private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      emit shapes_.refused(error.what());
    }
  }

  void exportAll() {
    askForPath(window(), PathKind::ToSave, tr("Export the regions"), tr("ImageJ ROI sets (*.zip)"), "RoiSet.zip",
               [this](const QString& path) {
                 attempt([&] {
                   refuseToReplace(ExportRequest{document_.source(), document_.recipe(), {}}, path.toStdString());
                   writeShapes(shapes_.all(), path.toStdString());
                 });
               });
  }

  void rename(const QTreeWidgetItem* item) {
    if (refreshing_) return;
    const std::string name = item->text(0).simplified().toStdString();
    if (std::ranges::count(shapes_.all(), name, &Shape::name) == 0 && !name.empty())
      shapes_.change([&](Shape& shape) { shape.name = name; });
    else if (shapes_.shape() != nullptr && name != shapes_.shape()->name)
      emit shapes_.refused(tr("Each region needs a name of its own."));
    post(this, [this] { refresh(); });
  }

  void refresh() {
    if (!isVisible()) return;
    const QScopedValueRollback refreshing(refreshing_, true);
    const std::vector<Shape>& all = shapes_.all();
    while (list_->topLevelItemCount() > std::ssize(all)) delete list_->takeTopLevelItem(list_->topLevelItemCount() - 1);
    for (int index = 0; index < std::ssize(all); ++index) {
      QTreeWidgetItem* item =
          index < list_->topLevelItemCount() ? list_->topLevelItem(index) : new QTreeWidgetItem(list_);
      item->setFlags(item->flags() | Qt::ItemIsEditable);
      item->setData(0, Qt::DecorationRole, curveColour(index));
      item->setText(0, qt(all[index].name));
      item->setText(1, shapes_.sizeOf(all[index]));
    }
    list_->setCurrentItem(list_->topLevelItem(shapes_.index()));
    export_->setEnabled(!all.empty());
    delete_->setEnabled(shapes_.index() >= 0);
  }

  Document& document_;
  ShapeSelection& shapes_;
  QTreeWidget* list_ = new QTreeWidget;
  QAction* export_ = addAction(tr("Export…"), this, &ShapeList::exportAll);
  QAction* delete_ = addAction(tr("Delete"), &shapes_, &ShapeSelection::remove);
  bool refreshing_ = false;
};

}  // namespace

QWidget* makeShapeList(Workspace& workspace) {
  return new ShapeList(workspace);
}

}  // namespace cellreel::ui

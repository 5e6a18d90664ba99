// An ordered set that finds its first element of at most a given size.

#ifndef SOLVENT_SERVER_SCHEDULER_FIT_TREE_H_
#define SOLVENT_SERVER_SCHEDULER_FIT_TREE_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>

namespace solvent::server {

inline constexpr int64_t kAnySize = std::numeric_limits<int64_t>::max();

// A treap in which each node knows the least size beneath it, so a search never
// steps over elements that are too large: every call takes logarithmic time.
// It does not allocate. An item lends it a Node, which must stay where it is
// until it is erased. Keys are unique.
template <typename Key, typename Item>
class FitTree {
 public:
  class Node {
   public:
    const Key& key() const { return key_; }
    int64_t bytes() const { return bytes_; }

   private:
    friend FitTree;

    Key key_{};
    int64_t bytes_ = 0;
    int64_t least_bytes_ = 0;  // Of this node and those beneath it.
    uint32_t height_ = 0;      // Random, and no less than its children's.
    Item* item_ = nullptr;
    Node* left_ = nullptr;
    Node* right_ = nullptr;
  };

  void Insert(Node& node, Item& item, const Key& key, int64_t bytes) {
    node.key_ = key;
    node.bytes_ = bytes;
    node.height_ = heights_();
    node.item_ = &item;
    root_ = InsertInto(root_, &node);
  }

  void Erase(const Node& node) { root_ = EraseFrom(root_, &node); }

  // The first item of at most `max_bytes` that `accept` takes, or null. Each
  // that it turns down adds a step.
  template <typename Predicate>
  Item* FirstIf(int64_t max_bytes, const Predicate& accept) const {
    return Search(root_, nullptr, max_bytes, accept);
  }
  Item* First(int64_t max_bytes = kAnySize) const {
    return Search(root_, nullptr, max_bytes, AcceptAll);
  }
  Item* FirstFrom(const Key& from, int64_t max_bytes) const {
    return Search(root_, &from, max_bytes, AcceptAll);
  }

  bool empty() const { return root_ == nullptr; }
  int64_t least_bytes() const { return LeastBytes(root_); }

 private:
  static bool AcceptAll(const Item&) { return true; }

  static int64_t LeastBytes(const Node* tree) {
    return tree ? tree->least_bytes_ : kAnySize;
  }

  static Node* Recount(Node* tree) {
    tree->least_bytes_ = std::min(
        {tree->bytes_, LeastBytes(tree->left_), LeastBytes(tree->right_)});
    return tree;
  }

  static void Split(Node* tree, const Key& key, Node*& below, Node*& above) {
    if (!tree) {
      below = above = nullptr;
    } else if (tree->key_ < key) {
      Split(tree->right_, key, tree->right_, above);
      below = Recount(tree);
    } else {
      Split(tree->left_, key, below, tree->left_);
      above = Recount(tree);
    }
  }

  static Node* Merge(Node* below, Node* above) {
    if (!below || !above) return below ? below : above;
    if (below->height_ > above->height_) {
      below->right_ = Merge(below->right_, above);
      return Recount(below);
    }
    above->left_ = Merge(below, above->left_);
    return Recount(above);
  }

  static Node* InsertInto(Node* tree, Node* node) {
    if (!tree || node->height_ > tree->height_) {
      Split(tree, node->key_, node->left_, node->right_);
      return Recount(node);
    }
    Node*& side = node->key_ < tree->key_ ? tree->left_ : tree->right_;
    side = InsertInto(side, node);
    return Recount(tree);
  }

  static Node* EraseFrom(Node* tree, const Node* node) {
    if (tree == node) return Merge(tree->left_, tree->right_);
    Node*& side = node->key_ < tree->key_ ? tree->left_ : tree->right_;
    side = EraseFrom(side, node);
    return Recount(tree);
  }

  template <typename Predicate>
  static Item* Search(const Node* tree, const Key* from, int64_t max_bytes,
                      const Predicate& accept) {
    for (; tree && tree->least_bytes_ <= max_bytes; tree = tree->right_) {
      if (from && tree->key_ < *from) continue;
      if (Item* item = Search(tree->left_, from, max_bytes, accept)) {
        return item;
      }
      if (tree->bytes_ <= max_bytes && accept(*tree->item_)) return tree->item_;
    }
    return nullptr;
  }

  Node* root_ = nullptr;
  std::minstd_rand heights_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_FIT_TREE_H_

#pragma once

#include <tsl/robin_map.h>

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "base/hash.hpp"
#include "compiler/front/check.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/images.hpp"

namespace limn::glsl {
struct Context;
}

namespace limn::front {

using ir::TypeKind;
using ir::TypeRef;
using ir::ValueId;

/// Sets a variable until the end of the scope.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(outer_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T outer_;
};

/// What an expression stands for.
struct Value {
  enum class Form : uint8_t {
    constant,
    computed,
    either,  ///< `c ? 1 : 0`, as abstract as its two `scalars` until something gives it a type. `id` is `c`.
    place,   ///< Memory; `id` is a pointer to it.
    record,  ///< The input of a stage. Only the fields that are named get read.
    type,    ///< A type parameter.
  };
  enum class Access : uint8_t { write, read, captured };

  TypeRef type = ir::simple_type(TypeKind::error);
  const ir::Scalar* scalars = nullptr;
  Span span;
  ValueId id = 0;
  Form form = Form::computed;
  Access access = Access::read;

  bool failed() const { return type->is(TypeKind::error); }
  bool is_constant() const { return form == Form::constant; }
  ir::Constant constant() const { return {type, scalars}; }
};

inline bool all_constant(std::span<const Value> values) { return std::ranges::all_of(values, &Value::is_constant); }
/// Such as `f32, i32 and bool`.
std::string list_types(std::span<const Value> values);

struct Argument {
  Value value;
  Symbol label = Symbol::none;
  const Value* receiver = nullptr;  ///< For `x` in `x.f()`: what it was before it was loaded.
};

/// A type, or the size of a vector, a matrix or an array.
struct TemplateArgument {
  TypeRef type = nullptr;
  uint32_t size = 0;

  bool operator==(const TemplateArgument&) const = default;
};

struct Entity;

/// A function with its type parameters bound. Its body is checked once something needs it.
struct Instance {
  Entity* entity;
  std::span<const TemplateArgument> arguments;
  std::span<const TypeRef> parameters;
  TypeRef result;
  Span origin;  ///< The place in the user's code that first called it.
  std::optional<ir::FunctionId> function;
  bool lowered = false;
  Instance* next = nullptr;
};

/// WGSL's `enable` extensions, which a `.limn` file has without asking.
enum class Extension : uint8_t { f16, clip_distances, dual_source_blending, subgroups, primitive_index };

struct SourceModule {
  std::vector<std::string_view> path;  ///< Starts with `package` or `std`.
  std::shared_ptr<const ast::File> file;
  uint32_t base;                 ///< In the source map.
  SourceModule* home = nullptr;  ///< Holds its `names` and `uses`: itself, or the entry file for an addition to that.
  std::span<Entity> entities;
  tsl::robin_map<Symbol, Entity*> names;
  std::vector<SourceModule*> uses;
  uint32_t extensions = 0;  ///< A bit for each that it enables.
  bool checked = false;
  bool ordered = false;

  bool standard() const { return path[0] == "std"; }
  /// A file that stands in for one of `std/` is `standard`, but is checked and blamed like the user's own.
  bool embedded() const { return file->source->standard(); }
};

/// What a name that is not a local resolves to. With nothing set, it is unknown.
struct Meaning {
  Entity* entity = nullptr;
  const Builtin* builtin = nullptr;
  SourceModule* module = nullptr;
  bool failed = false;  ///< An error about it has been reported.
};

/// A module-scope declaration. Declarations may come in any order, so each is resolved when first needed.
struct Entity {
  enum class State : uint8_t { waiting, resolving, resolved, failed };

  const ast::Decl* decl;
  SourceModule* module;
  Entity* next_overload = nullptr;
  State state = State::waiting;
  uint32_t first_declared = 0;  ///< As for an `ir::Global`.
  bool replaced = false;        ///< By an addition.
  Value value;                  ///< A type's type, a constant's value, or a variable's type and index.
  Meaning imported;
  Instance* instances = nullptr;
  std::span<const uint32_t> unset;                    ///< As for an `ir::Function`.
  std::span<const std::optional<ir::Varying>> ports;  ///< Of a struct, by member. Empty if none has one.
  std::optional<uint32_t> entry;                      ///< Into `ir::Module::entries`.
  // From a function's attributes.
  bool evaluable = false;
  bool property = false;
  bool appends_parts = false;
  bool gives_layout = false;
  bool takes_bit_range = false;
  std::optional<ShaderStage> stage;
  std::optional<CallKind> call_kind;
  bool listed = false;     ///< As an `ir::Callable`, if it could be.
  TypeRef held = nullptr;  ///< Of such a one: a struct of its further parameters, or `none`. Null after an error.
  ir::Linked linked = ir::Linked::nothing;  ///< A `flag` is a variable, whose value's `id` is a function.
  std::optional<ir::Op> intrinsic;
  std::optional<Primitive> primitive;
  std::optional<ir::Native> native;
};

/// By `CallKind`.
inline constexpr std::array<std::string_view, 4> call_attributes{"surface", "pixel_effect", "feature", "pipeline"};

/// The ways in which control can leave a statement.
enum Exits : uint8_t { exits_never = 0, exits_next = 1, exits_break = 2, exits_continue = 4, exits_return = 8 };

/// Checks a program and lowers it to IR in one walk. Each `check_*.cpp` holds one part; see the groups below.
class Checker {
 public:
  Checker(Inputs& inputs, ir::Module& module, Diagnostics& diagnostics);
  void run();

 private:
  static constexpr uint32_t max_depth = 1000;
  static constexpr uint32_t max_instances = 10000;

  struct Local {
    Symbol symbol;
    uint32_t shadowed;
    Value value;
  };

  /// Which names are visible.
  struct Scope {
    SourceModule* module = nullptr;
    uint32_t first_local = 0;
    uint32_t first_in_block = 0;
    Span origin;  ///< Where to show errors that arise in `std/`.
  };

  /// A loop or a switch around the statement being checked.
  struct Breakable {
    bool is_loop;
    bool in_continuing = false;
    uint32_t first_bypassed = UINT32_MAX;  ///< The loop's locals from here on may be skipped by a `continue`.
    uint32_t body_locals = 0;              ///< The end of the locals that its body has declared so far.
  };

  struct SiteState;

  /// The function being lowered.
  struct Body {
    ir::Builder build;
    SiteState* site = nullptr;  ///< Set in a shader stage.
    ShaderStage stage = ShaderStage::vertex;
    std::vector<Breakable> breakables;
    uint32_t awaits = 0;           ///< So far. A loop with one need not end.
    std::vector<size_t> profiles;  ///< For each open `profile`, how many `breakables` are around it.
  };

  struct SiteState {
    ir::Site site;
    Body* host;
    uint32_t first_local;  ///< Locals below this belong to the host.
    std::vector<ValueId> operands;
    std::vector<Symbol> varyings;
    std::optional<ValueId> target_size;
    ValueId item = 0;    ///< In a kernel: its parameter.
    bool opaque = true;  ///< Every colour so far has an alpha of 1.
  };

  /// Opens a block of locals, or a whole new scope in another module.
  class Locals {
   public:
    explicit Locals(Checker& checker);
    Locals(Checker& checker, SourceModule* module, Span origin);
    ~Locals();

   private:
    Checker& checker_;
    Scope outer_;
  };

  struct Call {
    std::string_view name;
    Span span;
    std::span<const Argument> arguments;
    std::span<const TemplateArgument> templates;
  };

  struct Match {
    Instance* instance = nullptr;
    std::span<const Argument*> slots;  ///< For each parameter; null where the default applies.
    int cost = 0;
  };

  // checker.cpp: errors, locals and the order of work.
  template <class... Args>
  Value error(Span span, std::string_view id, fmt::format_string<const Args&...> format, const Args&... args) {
    return report(span, id, format, fmt::make_format_args(args...));
  }
  [[gnu::cold]] Value report(Span span, std::string_view id, fmt::string_view format, fmt::format_args args);
  [[gnu::cold]] static std::string suggest(std::string_view wrong, std::span<const std::string_view> known);
  Span at(Span in_file) const { return {in_file.start + scope_.module->base, in_file.length}; }
  Span user_span(Span span) const { return inputs_.sources.in_user_code(span) ? span : scope_.origin; }
  std::string_view text(Symbol symbol) const { return inputs_.store.symbols.text(symbol); }
  ir::Builder& build(Span span) {
    body_->build.span = span;
    return body_->build;
  }
  bool strict() const { return scope_.module->file->strict; }
  void declare(ast::Identifier name, Value value);
  const Local* find_local(Symbol symbol) const;
  void lower_pending();
  void find_hooks(const SourceModule& module);
  void order_variables();
  void reach_from_host(ir::FunctionId root);

  // check_modules.cpp: files, imports and names.
  SourceModule* open_entry();
  SourceModule* open_module(std::span<const std::string_view> path);
  Result<std::shared_ptr<const Source>> read_source(const std::string& path);
  std::shared_ptr<const ast::File> read_file(const std::string& path, bool required);
  void open_additions();
  void open_wanted_modules();
  std::shared_ptr<const ast::File> read_standard_file(const std::string& path);
  SourceModule* add_module(std::vector<std::string_view> path, std::shared_ptr<const ast::File> file,
                           SourceModule* home = nullptr);
  void add_entity(SourceModule& module, Entity& entity);
  bool enabled(ast::List<ast::Attribute> attributes);
  bool flag_holds(const ast::Expr& condition);
  void check_module(SourceModule& module);
  Meaning follow(Entity* entity);
  Meaning find_in(SourceModule& module, Symbol symbol);
  Meaning find_global(Symbol symbol);
  Meaning find_path(ast::List<ast::Identifier> qualifiers, ast::Identifier last);
  Meaning resolve_name(const ast::Name& name);
  [[gnu::cold]] void unknown_name(const ast::Name& name);
  Entity* standard(std::string_view module, std::string_view name);
  std::string_view full_name(const Entity& entity);

  // check_foreign.cpp: files in other languages. Each gives null if there is no such file.
  using Translate = FunctionRef<std::shared_ptr<const Source>(glsl::Context&)>;
  std::shared_ptr<const ast::File> translated(const std::string& key, Translate translate);
  std::shared_ptr<const ast::File> read_entry_file(const std::string& path);
  std::shared_ptr<const ast::File> read_glsl_functions(const std::string& path);
  std::shared_ptr<const ast::File> read_glsl_stages(const std::string& stem, std::string_view required = {});

  // check_attributes.cpp: attributes and directives.
  const ast::Attribute* attribute(ast::List<ast::Attribute> attributes, std::string_view name) const;
  const ast::Attribute* attribute(const ast::Decl& decl, std::string_view name) const {
    return attribute(decl.attributes, name);
  }
  void allow_attributes(ast::List<ast::Attribute> attributes, std::string_view anywhere, std::string_view in_std = {});
  std::string_view attribute_word(const ast::Attribute& attribute, size_t index = 0) const;
  std::optional<uint32_t> attribute_choice(const ast::Attribute& attribute, size_t index,
                                           std::span<const std::string_view> choices);
  std::optional<uint32_t> attribute_number(const ast::Attribute& attribute, uint32_t low, uint32_t high = UINT32_MAX);
  void directives(SourceModule& module);
  void filter_diagnostics(ast::List<ast::Attribute> attributes, Span range);
  bool require_extension(Extension extension, Span span);

  // check_variables.cpp: module-scope variables and overrides.
  Value variable(Entity& entity);
  bool host_variable(const ast::Decl& decl, ir::Global& global);
  bool gpu_variable(const ast::Decl& decl, TypeRef declared, ir::Global& global);
  bool named_group(const ast::Decl& decl, ir::Global& global);
  std::optional<Widget> widget(const ast::Decl& decl, TypeRef type);
  Value override_binding(Entity& entity);
  Value override_value(const ast::Expr& expr);
  std::optional<uint32_t> override_count(const ast::Expr& expr, const Value& count);
  void note_unset(std::string_view name);
  void check_override_names();

  // check_ports.cpp: what crosses between stages.
  std::optional<ir::Varying> port_of(ast::List<ast::Attribute> attributes, TypeRef type, ast::Identifier name);
  bool builtin_port(const ast::Attribute& attribute, ir::Varying& varying);
  bool location_port(ast::List<ast::Attribute> attributes, ir::Varying& varying);
  void check_member_ports(std::span<const std::optional<ir::Varying>> ports);
  bool is_wide_input(TypeRef type) const;
  bool add_port(ir::Entry& entry, ir::Varying varying, bool is_input);

  // check_entries.cpp: entry points and named programs.
  void entry_point(Entity& entity);
  void stage_settings(const ast::Decl& decl, ir::Entry& entry);
  Value entry_input(ir::Entry& entry, const ast::Field& parameter, TypeRef type);
  Value read_struct(ir::Entry& entry, TypeRef type, std::optional<uint32_t> vertex, Span span);
  Value read_port(ir::Entry& entry, ir::Varying varying, std::optional<uint32_t> vertex);
  Value read_wide_input(ir::Entry& entry, const ir::Varying& varying);
  ValueId linear_index(const ir::Entry& entry, ir::Port port, Span span);
  void pass_control_points(ir::Entry& entry);
  void entry_output(ir::Entry& entry, const ast::Decl& decl, const Value& result);
  void write_struct(ir::Entry& entry, const Value& value);
  void write_port(ir::Entry& entry, const ir::Varying& varying, Value value);
  void emit_vertices(ir::Entry& entry, const Value& vertices);
  std::span<const std::optional<ir::Varying>> ports_of(TypeRef type, Span span);
  Value program(Entity& entity);

  // check_linked.cpp: what is settled when a program is linked.
  void find_shaders(SourceModule& module);
  Value variant_flag(Entity& entity);
  void require_own_name(const Entity& entity, std::string_view what);

  // check_features.cpp: the functions that a renderer calls.
  void callable(Entity& entity);
  bool has_signature(const Entity& entity, Span span);
  uint32_t hook_of(const Entity& entity);
  std::optional<Value> partial_call(Entity& entity, const Call& call);
  uint32_t call_site(const Entity& callee);

  // check_declarations.cpp
  bool resolve(Entity& entity, Span use);
  bool resolve_now(Entity& entity, Span use);
  Value resolve_kind(Entity& entity);
  TypeRef structure(Entity& entity);
  std::optional<ir::Member> struct_member(const ast::Field& field, bool is_last);
  TypeRef enumeration(Entity& entity);
  TypeRef field_type(const ast::Field& field);
  void function_attributes(Entity& entity);
  void bind_templates(const Entity& entity, std::span<const TemplateArgument> arguments);
  Instance* instantiate(Entity& entity, std::span<const TemplateArgument> arguments, Span origin);
  ir::FunctionId function_of(Instance& instance);
  ir::FunctionId new_function(std::string_view name);
  void lower(Instance& instance);

  // check_types.cpp: type expressions.
  TypeRef type(const ast::Expr& expr);
  bool names_type(const ast::Expr& expr);
  TypeRef builtin_type(const Builtin& builtin, const ast::Name& name);
  TypeRef buffer_of(BufferKind kind, TypeRef element, Span span);
  TypeRef array_type(const ast::Name& name);
  TypeRef strided_array_type(const ast::Name& name);
  TypeRef pointer_type(const ast::Name& name);
  TypeRef image_type(ir::Image image, const ast::Name& name);
  struct Memory {
    ir::AddressSpace space;
    BindingAccess access;
  };
  std::optional<Memory> memory(ast::Identifier space, ast::Identifier access);
  static ast::Identifier word_of(const ast::Expr& expr);
  bool fits_memory(TypeRef type, Memory memory, Span span);
  TypeRef nestable(TypeRef type, Span span);
  TypeRef host_enum(std::string_view name);
  TypeRef storable(TypeRef type, Span span);
  TypeRef array_of(TypeRef element, int64_t count, Span span);
  std::optional<int64_t> constant_size(const ast::Expr& expr, int64_t low, int64_t high);

  // check_conversions.cpp
  TypeRef concrete(TypeRef type);
  int conversion_cost(const Value& value, TypeRef to) const;
  TypeRef common_type(TypeRef a, TypeRef b);
  Value convert(const Value& value, TypeRef to) { return value.type == to ? value : convert_other(value, to); }
  Value convert_other(const Value& value, TypeRef to);
  Value concretize(const Value& value);
  Value cast(const Value& value, ScalarKind to, Span span);
  ValueId emit(const Value& value);
  std::span<ValueId> emit_all(std::span<const Value> values);
  Value computed(ValueId id, Span span) const { return {.type = body_->build.type_of(id), .span = span, .id = id}; }
  static Value constant(ir::Constant value, Span span) {
    return {value.type, value.scalars, span, 0, Value::Form::constant};
  }
  Value integer(TypeRef type, int64_t value, Span span);
  Value fold_each(TypeRef type, Span span, FunctionRef<ir::Folded(uint32_t)> component);

  // check_expressions.cpp: names, members and indices.
  Value operand(const ast::Expr& expr);
  Value load(const Value& value);
  Value value(const ast::Expr& expr) { return load(operand(expr)); }
  Value value(const ast::Expr& expr, TypeRef type) { return convert(value(expr), type); }
  Value detached(const ast::Expr& expr);
  Value constant_value(const ast::Expr& expr);
  Value require_constant(const Value& value);
  Value named(const ast::Name& name);
  Value local_value(const Local& local, Span span);
  Value place(ValueId pointer, Value::Access access, Span span) const;
  Value through_pointer(const Value& value);
  Value member(const ast::Member& node);
  Value member_of(Value object, ast::Identifier name, Span span);
  Value part(const Value& object, uint32_t index, Span span);
  std::span<const uint32_t> components(TypeRef vector, Symbol name);
  Value swizzle(const Value& vector, std::span<const uint32_t> components, Span span);
  /// The module of `std/` that has the methods of a type which no module declares.
  static std::string_view home_of(TypeRef type);
  Value index_of(Value object, const Value& index, Span span);

  // check_operators.cpp
  Value unary(const ast::Unary& node);
  Value binary(const ast::Binary& node);
  Value combine(Tok op, const Value& left, const Value& right, Span span);
  Value combine_composites(ScalarOp op, const Value& left, const Value& right, Span span);
  std::optional<Value> call_operator(std::string_view name, std::span<const Value> operands, Span span);
  std::optional<Value> compare_structs(ScalarOp op, const Value& left, const Value& right, Span span);
  Value address_of(const Value& target, Span span);
  Value short_circuit(const ast::Binary& node);
  Value choice(const ast::Choice& node);
  Value scalar_op(ScalarOp op, std::span<const Value> operands, Span span);
  Value splat(const Value& value, uint32_t width);

  // check_builtins.cpp: those that neither the table of scalar operations nor `std/` can type.
  Value call_builtin(const Builtin& builtin, const ast::Name& name, const Call& call);
  Value select(std::span<const Value> operands, Span span);
  Value bitcast(TypeRef to, const Value& value, Span span);
  Value split_float(ir::ResultStruct which, const Value& value, Span span);
  Value ldexp(const Value& value, const Value& exponent, Span span);
  void check_constant_arguments(ScalarOp op, std::span<const Value> operands, Span span);

  // check_natives.cpp: textures, atomics, barriers and subgroups.
  Value call_native(ir::Native which, std::span<const Value> values, Span span);
  std::optional<Value> image_call(ir::Native which, std::span<const Value> values, Span span);
  Value image_argument(ir::Native which, TypeRef image, ir::Role role, const Value& value);
  std::optional<Value> memory_call(ir::Native which, std::span<const Value> values, Span span);
  std::optional<Value> subgroup_call(ir::Native which, std::span<const Value> values, Span span);
  Value whole_numbers(const Value& value, uint32_t width);
  Value within(const Value& value, int64_t low, int64_t high);
  Value emit_native(ir::Native which, TypeRef result, std::span<const Value> values, Span span);

  // check_constructors.cpp
  Value construct(TypeRef type, const Call& call);
  Value construct_inferred(const Builtin& builtin, const Call& call);
  Value construct_numeric(TypeRef type, std::span<const Value> values, Span span);
  Value construct_struct(TypeRef type, const Call& call);
  Value array_literal(std::span<const Value> values, Span span);
  Value assemble(TypeRef type, std::span<const Value> parts, Span span);
  Value zero_value(TypeRef type, Span span);

  // check_calls.cpp
  Value call(const ast::Call& node);
  std::optional<std::span<const TemplateArgument>> template_arguments(const ast::Name& name);
  std::span<const Argument> arguments(ast::List<ast::Argument> list, const Value* receiver);
  std::optional<std::span<const Value>> positional(const Call& call);
  std::optional<Value> call_method(ast::Identifier name, const Call& call, bool property);
  Value call_standard(std::string_view module, std::string_view name, std::initializer_list<Value> values, Span span);
  Value call_overloads(Entity& first, const Call& call);
  std::optional<Match> choose(Entity& first, const Call& call);
  Value explain_mismatch(Entity& first, const Call& call);
  bool assign_slots(ast::List<ast::Field> fields, const Call& call, std::span<const Argument*> slots, bool explain);
  std::optional<Match> match(Entity& entity, const Call& call, bool explain);
  Value invoke(const Match& match, Span span);
  Value default_value(SourceModule* module, const ast::Field& field, TypeRef type, Span span,
                      const Instance* of = nullptr);
  Value evaluate(Instance& instance, std::span<const Value> values, Span span);

  // check_generics.cpp
  std::optional<std::span<const TemplateArgument>> deduce(Entity& entity, const Call& call,
                                                          std::span<const Argument*> slots);
  bool deduce_from(const ast::Decl& decl, const ast::Expr& pattern, TemplateArgument actual,
                   std::span<TemplateArgument> bound);
  TypeRef constrain(const Entity& entity, const ast::Field& parameter, TypeRef type, bool stay_abstract);

  // check_statements.cpp
  Exits statements(ast::List<const ast::Stmt*> list, bool is_loop_body = false);
  Exits statement(const ast::Stmt& stmt);
  void mark_block(ast::List<ast::Attribute> attributes, Span range);
  Exits block(const ast::Block& node, bool is_loop_body = false);
  void call_statement(const ast::Call& node);
  Value initial_value(const ast::Binding& node, const Value& given);
  Value constant_binding(const ast::Binding& node);
  void binding(const ast::Binding& node);
  Exits branch(const ast::Branch& node);
  Exits selection(const ast::Selection& node);
  Exits loop(const ast::Loop& node);
  Exits for_in(const ast::ForIn& node);
  Exits profile(const ast::Profile& node);
  void leave_profiles(size_t kept, Span span);
  Exits jump(const ast::Jump& node);
  void assertion(const ast::Assertion& node);

  // check_assignments.cpp
  /// What stands on the left. With `lanes`, it is those components of the vector in `place`.
  struct Target {
    Value place;
    std::span<const uint32_t> lanes;
  };
  /// A member of a struct that is `@watched(f)`. Each assignment to any of it ends by calling `f(box, member)`.
  struct Watched {
    const Entity* structure;
    ValueId box;
    uint32_t member;
  };
  bool require_writable(const Value& target);
  bool require_addressable(const Value& target);
  std::optional<Watched> watched(const Value& target);
  Target target_of(const ast::Expr& expr);
  Value element_of(const Target& object, const Value& index, Span span);
  void assignment(const ast::Assignment& node);

  // check_sites.cpp
  void site(const ast::Site& node);
  bool may_start_site(Span span);
  void finish_site(SiteState& state);
  void site_arguments(const ast::Site& node, SiteState& state);
  bool site_option(Symbol label, const ast::Expr& expr, DrawState& draw);
  std::vector<ValueId> site_targets(const ast::Expr* expr, Span span);
  ir::FunctionId stage(const ast::Stage& node, ShaderStage stage, SiteState& state);
  Value capture(ValueId host_value, ir::Capture description, Span span);
  std::optional<Value> stage_field(std::string_view name, Span span);
  std::optional<Value> vertex_field(std::string_view name, Span span);
  std::optional<Value> pixel_field(std::string_view name, Span span);
  Value stage_record(const Value& record);
  void stage_output(ast::Identifier name, const Value& value);
  Value finish_color(Value color, uint32_t target);
  void stage_return(const Value& value);

  // check_kernels.cpp: `parallel for`, and counts that stay on the GPU.
  /// Two numbers that bound a site, or else the buffer where a kernel has left them.
  struct Counts {
    std::array<Value, 2> values;
    std::optional<ValueId> on_gpu;
  };
  void kernel(const ast::Kernel& node);
  TypeRef range_domain(const ast::ForIn& loop, SiteState& state);
  TypeRef texture_domain(const ast::ForIn& loop, SiteState& state);
  void kernel_body(SiteState& state, TypeRef item, FunctionRef<void(const Value&)> contents);
  std::optional<Value> item_field(std::string_view name, Span span);
  Counts counts(FunctionRef<std::array<Value, 2>()> evaluate, std::string_view writer, Span span);
  bool reads_count(const ir::Function& function, ValueId first, std::set<ir::FunctionId>& seen);
  Value layout_of(TypeRef element, Span span);

  // check_dispatch.cpp
  Value dispatch(const ast::Call& node);
  Entity* dispatched(const ast::Expr& expr);
  bool is_port(const ast::Field& parameter, TypeRef type) const;
  bool takes_arguments(const Instance& instance) const;
  void bind_variable(Entity& entry, const Argument& argument, SiteState& state);
  Value fit_variable(const ir::Global& global, const Value& given);
  void dispatch_stage(Instance& instance, std::span<const Argument*> slots, SiteState& state);
  Value workgroup_variable(const ast::Binding& node);
  void drop_dispatched_entries();

  // check_text.cpp
  Value string_constant(std::string_view text, Span span);
  Value interpolate(const ast::String& node);
  Value print(std::span<const Value> values, Span span);
  void append(const Value& text, const Value& value);
  void append_parts(const Value& text, const Value& value);

  Inputs& inputs_;
  ir::Module& module_;
  Diagnostics& diagnostics_;
  Arena& arena_;

  std::map<std::string, Result<std::shared_ptr<const Source>>>
      read_;  ///< So that a compile sees one state of each file.
  std::deque<SourceModule> modules_;
  std::map<std::string, SourceModule*> modules_by_path_;
  SourceModule* entry_ = nullptr;
  std::vector<SourceModule*> additions_;
  SourceModule* wgsl_ = nullptr;
  SourceModule* prelude_ = nullptr;
  std::map<std::string_view, TypeRef> host_enums_;
  tsl::robin_map<TypeRef, Entity*, SpreadBits> type_entities_;
  std::vector<Instance*> instances_;  ///< By function; null for an initialiser or a stage.
  std::vector<Instance*> pending_;

  Scope scope_;
  Body* body_ = nullptr;
  const Instance* instance_ = nullptr;
  std::vector<Local> locals_;
  std::vector<uint32_t> local_of_symbol_;  ///< One more than the index of the newest local of that name.
  uint32_t depth_ = 0;
  uint32_t generic_functions_ = 0;
  /// An `override` reads as a constant only where WGSL wants an override-expression.
  bool folding_overrides_ = false;
  bool never_evaluated_ = false;                ///< In the right side of `false && ...`.
  const Entity* last_override_ = nullptr;       ///< That was read so.
  std::map<uint64_t, uint32_t> partial_calls_;  ///< How many there have been, by caller and callee.
  std::set<std::string> override_keys_;         ///< The names and ids of all overrides.
};

}  // namespace limn::front

// Every key of a config.
#include <map>
#include <mutex>

#include "io/config/shape_builder.hpp"

namespace lockstep::config {
namespace {

using enum Dimension;

constexpr Equations heat = only(Equation::heat);
constexpr Equations wave = only(Equation::wave);
constexpr Equations maxwell = only(Equation::maxwell);
constexpr Equations schrodinger = only(Equation::schrodinger);
constexpr Equations stencil = only(Equation::stencil);
constexpr Equations custom = only(Equation::custom);
static_assert(multidimensional == (heat | wave | maxwell | custom));
constexpr Equations physical = heat | wave | maxwell | schrodinger;

// The first is the default field of a probe or a source.
constexpr std::array light{"Ez", "Ex", "Ey", "Hx", "Hy", "Hz"};
constexpr std::array velocities{"vx", "vy", "vz"};
constexpr std::array fluxes{"flux_x", "flux_y", "flux_z"};

class KeyTable : ShapeBuilder {
 public:
  KeyTable(bool for_custom, std::size_t axes) : for_custom_(for_custom), axes_(axes) {}
  const Shape* root() const { return root_; }

 private:
  Key column() {
    return K("column", text(limits::name_bytes),
             "The CSV column of values: name, or number from 1.")
        .with("file");
  }
  Key decimal() {
    return K("decimal", words({{"point"}, {"comma"}}), "The CSV's decimal mark, if it is in doubt.")
        .with("file");
  }

  Key missing() {
    return K("missing", one_or_list(scalar(Scalar::text, 0, limits::name_bytes)),
             "The marks for gaps, such as -9999. Gaps are interpolated.")
        .with("file");
  }
  Key dataset() {
    return K("dataset", path(), "The dataset of an .h5 file.")
        .with("file")
        .without("column decimal");
  }

  // A list with an item for each axis.
  Shape* per_axis(const Shape* item) {
    Shape* shape = list(item);
    shape->length = axes_;
    return shape;
  }
  Shape* place() { return axes_ == 1 ? number(length) : per_axis(number(length)); }
  Shape* one_or_per_axis(Shape* one) {
    if (axes_ == 1) return one;
    Shape* shape = per_axis(one);
    shape->scalar = one->scalar;
    shape->dimension = one->dimension;
    shape->least = one->least;
    shape->most = one->most;
    return shape;
  }

  // A number, a formula of position, or a file.
  Shape* along_x(Dimension dimension = none) {
    Shape* shape = or_map(
        of_x(dimension), "table of positions",
        {K("file", path(), "A value for each cell, or a CSV of positions and values.").require(),
         dataset(), column(), decimal(), missing()});
    shape->contents = Shape::Contents::along_x;
    return shape;
  }

  // The same, or for heat a formula or a table of the temperature.
  Shape* along_x_or_u() {
    Shape* shape = along_x();
    shape->name = "property";
    shape->of_temperature = true;
    shape->keys.front().required = false;
    shape->keys.push_back(K("table", list(list(number(), 2, 2), 1),
                            "Rows of u and a value, joined by straight lines.")
                              .in(heat)
                              .without("file"));
    shape->one_of = "file table";
    return shape;
  }

  Key band_from() {
    return K("from", band_end(), "One end of the band: a vacuum wavelength or a frequency.")
        .require();
  }
  Key band_to() { return K("to", band_end(), "The other end of the band.").require(); }

  Shape* refractive_index() {
    Shape* shape = along_x();
    shape->name = "refractive index";
    shape->keys.front().required = false;
    shape->keys.front().description =
        "A CSV or YAML of n and k by wavelength, or a value for each cell.";
    const Shape* unit = words({{"um"},
                               {"nm"},
                               {"mm"},
                               {"cm"},
                               {"m"},
                               synonym("\u00b5m", "um"),
                               synonym("\u03bcm", "um")});
    add(shape,
        {K("unit", unit, "Of the file's wavelengths; by default the heading's, or um.")
             .with("file"),
         K("table", list(list(number(length), 3, 3), 2), "Rows of a vacuum wavelength, n and k.")
             .without("file"),
         K("n", number(), "The real part.").without("file table"),
         K("k", number(), "The imaginary part; k > 0 absorbs.").with("n").otherwise("0")});
    shape->one_of = "file table n";
    return shape;
  }

  Shape* signal() {
    const Key amplitude = K("amplitude", number(), "The largest value.").otherwise("1");
    const Shape* ricker =
        map("Ricker wavelet",
            {K("frequency", number(frequency), "Where the spectrum peaks.").require(), amplitude});
    const Shape* pulse = map("pulse", {band_from(), band_to(), amplitude});
    Shape* shape = or_map(
        number(none, 't'), "signal",
        {K("file", path(), "A CSV of times and values, interpolated linearly."), column(),
         decimal(), missing(),
         K("time", one_or_list(text(limits::name_bytes)), "The column of times, or a list of them.")
             .with("file"),
         K("date_format", text(limits::name_bytes), "As for strptime, such as %d/%m/%Y.")
             .with("file"),
         K("start", text(limits::name_bytes), "The date at t = 0; by default the earliest.")
             .with("file"),
         K("ricker", ricker, "A wavelet that peaks at t = 1.5/frequency.").without("file pulse"),
         K("pulse", pulse, "A pulse that covers a band, and has no mean.").without("file")},
        "file ricker pulse");
    shape->contents = Shape::Contents::table;
    return shape;
  }

  Shape* start() {
    const Shape* random = short_for(
        "seed", map("random start",
                    {K("seed", scalar(Scalar::seed), "Picks the numbers.").otherwise("0")}));
    Shape* shape =
        or_map(of_x(), "start",
               {K("random", random, "Uniform in [0, 1).").without("file"),
                K("file", path(), "A .npy, .csv or .h5 file with one value for each cell."),
                dataset(), column(), decimal(), missing()},
               "random file");
    if (axes_ == 1) shape->item = number();
    shape->contents = Shape::Contents::cells;
    return shape;
  }

  Shape* initial() {
    const Shape* field = start();
    if (axes_ > 1) {
      Shape* fields = map("initial state", {K("u", field, "Temperature.").in(heat),
                                            K("p", field, "Pressure, Pa.").in(wave)});
      for (const char* name : std::span(velocities).first(axes_))
        fields->keys.push_back(K(name, field, "Velocity, m/s.").in(wave));
      for (const char* name : light)
        fields->keys.push_back(
            K(name, field, *name == 'E' ? "Electric field, V/m." : "Magnetic field, A/m.")
                .in(maxwell));
      return short_for("u", fields);
    }
    const Shape* packet =
        map("packet", {K("x", number(length), "The centre.").require(),
                       K("sigma", number(length), "The density's standard deviation.").require(),
                       K("k", number(), "The wave number.").without("energy"),
                       K("energy", number(energy), "The kinetic energy; moves to the right.")});
    const Shape* psi = short_for(
        "re", map("wave function",
                  {K("re", field, "The real part."), K("im", field, "The imaginary part."),
                   K("packet", packet, "A Gaussian packet.").without("re im")}));
    return short_for(
        "u", map("initial state",
                 {K("u", field, "Temperature, or the stencil's field.").in(heat | stencil),
                  K("p", field, "Pressure, Pa.").in(wave), K("v", field, "Velocity, m/s.").in(wave),
                  K("E", field, "Electric field, V/m.").in(maxwell),
                  K("H", field, "Magnetic field, A/m.").in(maxwell),
                  K("psi", psi, "The wave function.").in(schrodinger)}));
  }

  Shape* material(bool of_shape = false) {
    using enum Property;
    Shape* preset = words({});
    for (const std::string& name : preset_names()) preset->words.push_back({name});
    if (of_shape) preset->words.push_back({"pec"});
    const Key delta_eps = K("delta_eps", along_x(), "The pole's strength.").require();
    const Key gamma =
        K("gamma", along_x(angular_frequency), "Damping, rad/s or eV.").otherwise("0");
    const auto omega = [&](const char* name, const char* description) -> Key {
      return K(name, along_x(angular_frequency), description).require();
    };
    const auto poles = [&](const char* name, Pole::Kind kind, const Shape* pole) -> Key {
      return K(name, one_or_list(pole), "Poles of the permittivity.").in(maxwell).sets(kind);
    };
    return short_for(
        "preset",
        map("material",
            {K("diffusivity", along_x(), "m2/s").in(heat).sets(diffusivity).without("conductivity"),
             K("conductivity", along_x_or_u(), "Thermal in W/(m K), or electric in S/m.")
                 .in(heat | maxwell)
                 .sets(conductivity),
             K("density", along_x(), "kg/m3").in(heat | wave).sets(density),
             K("heat_capacity", along_x_or_u(), "J/(kg K)").in(heat).sets(heat_capacity),
             K("latent_heat", number(), "Of melting, J/kg.").in(heat).with("melting_point"),
             K("melting_point", number(), "On the scale of u.").in(heat).with("latent_heat"),
             K("heating", along_x(), "W/m3")
                 .in(heat)
                 .sets(heating)
                 .for_other_variable("give it as a source, whose 'value' is a formula of t and "
                                     "whose 'profile' one of x"),
             K("contact_resistance", number(), "To the next layer, m2 K/W.")
                 .in(heat)
                 .otherwise("0"),
             K("speed", along_x(), "Of sound, m/s.").in(wave).sets(speed),
             K("damping", along_x(frequency), "1/s").in(wave).sets(damping),
             K("preset", preset, "A published fit.").in(maxwell).without("index epsilon"),
             K("index", refractive_index(), "Refractive index, which may be complex.")
                 .in(maxwell)
                 .sets(index)
                 .without("epsilon"),
             K("band", map("band", {band_from(), band_to()}),
               "Over which a complex index is fitted, besides the run's.")
                 .in(maxwell)
                 .with("index"),
             K("epsilon", along_x(), "Relative permittivity.").in(maxwell).sets(epsilon),
             K("mu", along_x(), "Relative permeability.").in(maxwell).sets(mu),
             poles("drude", Pole::Kind::drude,
                   map("Drude pole", {omega("omega_p", "Plasma frequency, rad/s or eV."), gamma})),
             poles("lorentz", Pole::Kind::lorentz,
                   map("Lorentz pole",
                       {delta_eps, omega("omega_0", "Resonance, rad/s or eV."), gamma})),
             poles("debye", Pole::Kind::debye,
                   map("Debye pole",
                       {delta_eps, K("tau", along_x(time), "Relaxation time.").require()})),
             K("mass", along_x(), "kg").in(schrodinger).sets(mass),
             K("potential", along_x(energy), "J or eV").in(schrodinger).sets(potential)}));
  }

  // A formula by itself is the start of every field.
  Shape* custom_initial() {
    Shape* shape = of_x();
    shape->map_value = start();
    return shape;
  }

  Shape* custom_material() {
    Shape* coefficient = along_x();
    coefficient->any_unit = true;
    return named(coefficient);
  }

  Shape* custom_wall_value() {
    Shape* shape = number(none, 't');
    shape->map_value = shape->alternative = signal_;
    return shape;
  }

  Shape* formulas() {
    Shape* formula = number();
    formula->is_update = formula->any_unit = true;
    return named(formula);
  }

  Shape* stages() {
    Shape* shape = list(formulas(), 1, limits::stages);
    shape->map_value = shape->item->map_value;
    return shape;
  }

  Key from(const Shape* shape) {
    return K("from", shape, "The left end, or a box's first corner.").with("to");
  }
  Key to(const Shape* shape) {
    return K("to", shape, "The right end, or the opposite corner.").with("from");
  }
  Key point() {
    return K(axes_ == 1 ? "x" : "at", place(), "The position.")
        .without("from to")
        .for_other_variable("Lockstep has no sources or probes that move");
  }
  Names place_keys() const { return axes_ == 1 ? "x from" : "at from"; }
  Shape* light_fields() {
    Shape* shape = words({});
    for (const char* name : light) shape->words.push_back({name, maxwell});
    return shape;
  }

  // Lets a layer or a shape take its material's keys beside its own.
  static void add_material_keys(Shape* holder, const Shape* material) {
    holder->keys.insert(holder->keys.end(), material->keys.begin(), material->keys.end());
    holder->map_value = material->map_value;
  }

  Shape* layers() {
    const Key name = K("name", text(limits::layer_name_bytes), "Shown in messages.");
    Shape* layer =
        map("layer",
            {name, K("thickness", number(length), "Stacked from the left.").without("from to"),
             from(number(length)), to(number(length)),
             K("material", material_, "Its properties, if not given beside it.").splice(),
             K("initial", initial_, "Replaces the initial state within the layer.")},
            "thickness from");
    add_material_keys(layer, material_);
    Shape* stack = list(layer);
    layer->alternative = map(
        "group of layers", {K("repeat", count(0, limits::layers), "How many times.").otherwise("1"),
                            K("layers", stack, "The layers that repeat.").require(), name});
    return stack;
  }

  Shape* shapes() {
    const Key center = K("center", place(), "The middle.").require();
    const Key radius = K("radius", number(length), "Half the diameter.").require();
    const Shape* ball = map("sphere", {center, radius});
    Shape* cylinder = map("cylinder", {center, radius});
    Shape* polygon =
        map("polygon", {K("points", list(list(number(length), 2, 2), 3, limits::polygon_points),
                          "Its corners in x and y, in order.")
                            .require()});
    add(cylinder, {K("height", number(length), "Along its axis; by default it has no ends."),
                   K("axis", words({meaning("x", 0), meaning("y", 1), meaning("z", 2)}),
                     "Along which it lies.")
                       .otherwise("z")});
    if (axes_ == 3) {
      add(polygon, {K("from", number(length), "Its first z.").with("to"),
                    K("to", number(length), "Its last z.").with("from")});
    }
    const Shape* box = map("box", {K("from", place(), "Its first corner.").require(),
                                   K("to", place(), "The opposite corner.").require()});
    const Shape* lattice = map(
        "lattice", {K("count", per_axis(count(1, limits::shapes)), "Along each axis.").require(),
                    K("step", place(), "From one to the next along each axis.").require()});
    Shape* own = for_custom_ ? custom_material() : material(true);
    Shape* shape =
        map("shape",
            {K("name", text(limits::layer_name_bytes), "Shown in messages."),
             K("box", box, "With faces across the axes.").without("sphere circle cylinder polygon"),
             K("sphere", ball, "In 2D, a circle.").without("circle cylinder polygon"),
             K("circle", ball, "The same as `sphere`.").without("cylinder polygon"),
             K("cylinder", cylinder, "Round one of the axes.").without("polygon"),
             K("polygon", polygon, "In 3D, a prism along z."),
             K("repeat", lattice, "Makes a lattice of it."),
             K("material", own, "Its properties, if not given beside it.").splice(),
             K("initial", initial_, "Replaces the initial state within the shape.")},
            "box sphere circle cylinder polygon");
    add_material_keys(shape, own);
    return list(shape, 0, limits::shapes);
  }

  // A list of values, one value, or evenly spaced ones.
  Shape* monitor_points(Dimension dimension) {
    const Shape* one = number(dimension);
    Shape* shape =
        or_map(number(dimension), "range",
               {K("from", one, "The first.").require(), K("to", one, "The last.").require(),
                K("points", count(1, limits::monitor_points), "How many.").require()});
    shape->item = one;
    shape->least = 1;
    shape->most = limits::monitor_points;
    return shape;
  }

  Shape* monitors() {
    const Shape* type =
        words({meaning("field", Monitor::Type::field), meaning("flux", Monitor::Type::flux)});
    return list(
        map("monitor",
            {K("name", text(limits::name_bytes), "Any text.").require(),
             K("type", type, "The fields' amplitudes, or the power through it.").require(), point(),
             from(place()), to(place()),
             K("frequencies", monitor_points(frequency), "At which it records.")
                 .without("wavelengths"),
             K("wavelengths", monitor_points(length), "The same, in a vacuum.").in(maxwell),
             K("fields", one_or_list(text(limits::name_bytes)), "Those to store; by default all.")
                 .of_type("field")},
            place_keys()),
        0, limits::monitors);
  }

  Shape* boundary() {
    using Type = Wall::Type;
    Shape* type = words(
        {meaning("padding", Type::padding, heat | stencil | custom),
         meaning("fixed", Type::fixed, heat | custom),
         meaning("insulated", Type::insulated, heat | custom), meaning("flux", Type::flux, heat),
         meaning("convective", Type::convective, heat), meaning("rigid", Type::rigid, wave),
         meaning("free", Type::free, wave), meaning("pec", Type::pec, maxwell),
         meaning("pmc", Type::pmc, maxwell), meaning("wall", Type::wall, schrodinger),
         meaning("absorbing", Type::absorbing, wave | maxwell | schrodinger)});
    const Shape* wall = short_for(
        "type",
        map("wall", {K("type", type, "The boundary condition.").require(),
                     K("value", for_custom_ ? custom_wall_value() : signal_,
                       "The value on the wall, or the inward flux in W/m2.")
                         .in(heat | custom)
                         .of_type("fixed flux")
                         .require(),
                     K("h", signal_, "Heat transfer coefficient, W/(m2 K).")
                         .in(heat)
                         .of_type("convective")
                         .require(),
                     K("ambient", signal_, "The fluid's temperature.")
                         .in(heat)
                         .of_type("convective")
                         .require(),
                     K("emissivity", number(), "The surface also radiates to `ambient`.")
                         .in(heat)
                         .of_type("convective")
                         .otherwise("0"),
                     K("cells", count(1, limits::absorber_cells), "The absorber's thickness.")
                         .in(wave | maxwell | schrodinger)
                         .of_type("absorbing")}));
    if (axes_ > 1) {
      type->words.push_back({"periodic"});
      Shape* walls = map("boundary", {K("all", wall, "Every wall that has no key of its own.")});
      for (std::size_t a = 0; a < axes_; ++a) {
        add(walls, {K(axis_names[a], wall, "Both walls of this axis, or periodic."),
                    K(wall_names[a][0], wall, "The first wall of its axis."),
                    K(wall_names[a][1], wall, "The last wall of its axis.")});
      }
      return short_for("all", walls);
    }
    return short_for("left right", or_map(words({{"periodic"}}), "boundary",
                                          {K("left", wall, "The left wall.").require(),
                                           K("right", wall, "The right wall.").require()}));
  }

  Shape* sources() {
    const Shape* side = words({meaning("left", Side::left), meaning("right", Side::right)});
    return list(map(
        "source",
        {point(), from(place()), to(place()),
         K("value", signal_, "Per area at x; per volume on a stretch.")
             .require()
             .for_other_variable("give the formula of t as 'value', and that of x as 'profile', "
                                 "which multiplies it"),
         K("profile", along_x(), "Multiplies the value at each position.")
             .otherwise("1")
             .for_other_variable("give the formula of t as 'value', which 'profile' multiplies"),
         axes_ == 1 ? K("direction", side, "Launches a wave one way only.").in(wave | maxwell)
                    : K("field", light_fields(), "What it drives.").in(maxwell).otherwise("Ez")},
        place_keys()));
  }

  Shape* probes() {
    Shape* field = words({{"u", heat | stencil},
                          {"flux", heat},
                          {"liquid", heat},
                          {"p", wave},
                          {"v", wave},
                          {"E", maxwell},
                          {"H", maxwell},
                          {"density", schrodinger},
                          {"psi_re", schrodinger},
                          {"psi_im", schrodinger}});
    if (axes_ > 1) {
      field = light_fields();
      field->words.insert(field->words.end(), {{"u", heat}, {"p", wave}});
      for (std::size_t a = 0; a < axes_; ++a)
        field->words.insert(field->words.end(), {{fluxes[a], heat}, {velocities[a], wave}});
    }
    return list(map("probe",
                    {K("name", text(limits::name_bytes), "Any text but t.").require(),
                     for_custom_ ? K("field", text(limits::name_bytes), "By default the first.")
                                 : K("field", field, "What is recorded.").imply(),
                     point(), from(place()), to(place())},
                    place_keys()));
  }

  Shape* grid() {
    Shape* shape = map(
        "grid",
        {K("cells", one_or_per_axis(count(1)), "How many cells."),
         K("length", one_or_per_axis(number(length)), "Stacked layers can supply it."),
         K("spacing", one_or_per_axis(number(length)), "The width of a cell."),
         K("origin", one_or_per_axis(number(length)), "The left wall's position.").otherwise("0"),
         K("geometry",
           words({meaning("plane", Geometry::plane), meaning("cylinder", Geometry::cylinder),
                  meaning("sphere", Geometry::sphere)}),
           "In a cylinder or a sphere, x is the radius.")
             .in(heat)
             .otherwise("plane")});
    if (axes_ > 1) {
      const Shape* ways =
          words({meaning("tensor", Smoothing::tensor), meaning("diagonal", Smoothing::diagonal),
                 meaning("none", Smoothing::none)});
      shape->keys.push_back(K("smoothing", ways, "How cells that a shape cuts are averaged.")
                                .in(maxwell)
                                .otherwise("tensor"));
    }
    return shape;
  }

  Shape* timing() {
    const Shape* until =
        map("stop condition",
            {K("steady", number(), "Stops when the change is below this.").without("decayed"),
             K("decayed", number(), "Stops when energy over its peak is below this.")},
            "steady decayed");
    return map("time",
               {K("steps", count(0), "How many steps.").without("end"),
                K("end", number(time), "The final time."),
                K("dt", number(time), "The time step.").without("cfl"),
                K("cfl", number(), "dt over its stability limit.").otherwise("0.9"),
                K("method", words({meaning("euler", Method::euler), meaning("rk4", Method::rk4)}),
                  "How rates are stepped.")
                    .in(custom)
                    .otherwise("euler"),
                K("until", until, "May stop the run before steps or end.")});
  }

  Shape* band_of_points(std::string_view name) {
    const Index most = axes_ == 1 ? limits::wavelengths : limits::monitor_points;
    return map(name,
               {band_from(), band_to(), K("points", count(1, most), "How many.").otherwise("201")});
  }

  Shape* spectrum() {
    return or_map(band_of_points("spectrum"), "spectrum",
                  {K("incident", material_, "The medium on the left."),
                   K("substrate", material_, "The medium on the right.")});
  }

  Shape* sweep() {
    return named(or_map(list(number(), 1, limits::variants), "range",
                        {K("from", number(), "The first value.").require(),
                         K("to", number(), "The last value.").require(),
                         K("points", count(1, limits::variants), "How many.").require()}));
  }

  Shape* output() {
    Shape* level = words(
        {synonym("true", "4"), synonym("gzip", "4"), synonym("false", "0"), synonym("none", "0")});
    for (int n = 0; n <= 9; ++n) level->words.push_back({std::to_string(n), all_equations, n});
    const auto flag = [&] {
      return words({meaning("true", 1),
                    {"false"},
                    synonym("yes", "true"),
                    synonym("no", "false"),
                    synonym("on", "true"),
                    synonym("off", "false")});
    };
    Shape* fields = flag();
    fields->item = text(limits::name_bytes);
    fields->least = 1;
    Shape* shape = map(
        "output",
        {K("file", path(), "Default: the config's name with .h5, in the working folder."),
         K("every", count(1), "Steps between frames.").without("interval frames"),
         K("interval", number(time), "Time between frames.").without("frames"),
         K("frames", count(1, limits::frames), "How many frames."),
         K("probe_every", count(1), "Steps between samples of the probes."),
         K("fields", fields, "Whether frames hold the fields, or a list of those that they hold.")
             .otherwise("true"),
         K("compression", level, "The deflate level.").otherwise("0")});
    if (axes_ == 1) return shape;
    Shape* slice = map("slice", {});
    for (std::size_t a = 0; a < axes_; ++a)
      slice->keys.push_back(
          K(axis_names[a], number(length), "Stores only the cells at this coordinate."));
    shape->keys.push_back(K("slice", slice, "A plane or a line, in place of the whole grid."));
    shape->keys.push_back(
        K("totals", flag(),
          "Whether frames hold the totals. Default: true, unless they hold a slice."));
    return shape;
  }

  Shape* checkpoint() {
    return map("checkpoint", {K("every", count(1), "Steps between checkpoints."),
                              K("wall_time", number(time), "Real time between checkpoints.")});
  }

  Shape* run() {
    const Shape* backend =
        words({{"auto"}, {"cuda"}, {"opencl"}, {"kokkos"}, {"cpu"}, {"reference"}});
    return map("run",
               {K("backend", backend, "What does the stepping.").otherwise("auto"),
                K("devices", one_or_list(count(0, 4095)), "Device indices; one may repeat."),
                K("streams", count(1, 4096), "Parts of the domain on each device.").otherwise("1"),
                K("threads", count(1, 4096), "Host threads."),
                K("fuse", count(1, 1'000'000'000), "Steps per pass through memory."),
                K("memory_limit", scalar(Scalar::bytes), "On each device, such as 2 GiB.")});
  }

  Shape* config() {
    Shape* equation =
        words({synonym("schr\u00f6dinger", "schrodinger"), synonym("schroedinger", "schrodinger")});
    for (int e = 0; e < equation_count; ++e)
      equation->words.push_back({lockstep::name_of(static_cast<Equation>(e)), all_equations, e});
    const Shape* precision =
        words({meaning("f64", Precision::f64), meaning("f32", Precision::f32)});
    const Shape* units = words({meaning("si", Units::si), meaning("natural", Units::natural)});
    Shape* shape = map(
        "config",
        {K("equation", equation, "What is solved.").require(),
         K("precision", precision, "Of the fields.").otherwise("f64"),
         K("units", units, "In natural units c, eps0, mu0 and hbar are 1.").otherwise("si"),
         K("temperature", words({{"kelvin"}, {"celsius"}}),
           "The scale of u, which radiation needs.")
             .in(heat),
         K("parameters", named(number()), "Named numbers, usable in every number and formula."),
         K("grid", grid(), "Any two of cells, length and spacing."),
         K("time", timing(), "The length of the run and of its steps."),
         K("weights", list(number(), 3, 9), "Centred; leftmost first.").in(stencil).require(),
         K("update", stages(), "Each field's next value; or a list of stages.")
             .in(custom)
             .without("rates"),
         K("rates", formulas(), "Each field's time derivative.").in(custom),
         K("material", material_, "The material wherever no layer is.").in(physical | custom),
         K("layers", layers(), "Materials in order from the left.").in(physical | custom),
         K("initial", initial_, "The fields at t = 0; by default 0."),
         K("boundary", boundary(), "periodic, or the two walls."),
         K("sources", sources(), "What drives the fields.").in(heat | wave | maxwell),
         K("probes", probes(), "Time series at a point, or integrals over a stretch."),
         K("monitors", monitors(), "Amplitudes or powers at some frequencies.").in(wave | maxwell),
         K("spectrum", spectrum(), "Reflectance and transmittance along x.")
             .in(axes_ == 1 ? maxwell : wave | maxwell),
         K("sweep", sweep(), "Values of parameters; every combination is a variant."),
         K("output", output(), "What is stored."),
         K("checkpoint", checkpoint(), "How often the state is saved for --resume."),
         K("run", run(), "How the run is carried out; changes no bit of the result.")},
        for_custom_ ? "update rates" : "");
    shape->axes = axes_;
    if (axes_ == 1) return shape;
    const Shape* choices =
        words({meaning("Ez", Polarization::ez),
               axes_ == 2 ? meaning("Hz", Polarization::hz) : meaning("Ey", Polarization::ey)});
    add(shape,
        {K("shapes", shapes(), "Bodies on the layers; a later one wins.").in(multidimensional),
         K("scattering", band_of_points("scattering"),
           "The shapes' cross-sections for a plane wave along x.")
             .in(wave | maxwell)
             .without("spectrum"),
         K("polarization", choices,
           axes_ == 2 ? "The field out of the plane." : "That of a plane wave.")
             .in(maxwell)
             .otherwise("Ez")});
    return shape;
  }

  bool for_custom_;
  std::size_t axes_;
  const Shape* signal_ = signal();
  const Shape* initial_ = for_custom_ ? custom_initial() : initial();
  const Shape* material_ = for_custom_ ? custom_material() : material();
  const Shape* root_ = config();
};

}  // namespace

const Shape& config_shape(bool custom, std::size_t axes) {
  static std::mutex mutex;
  static std::map<std::pair<bool, std::size_t>, KeyTable> tables;
  const std::lock_guard lock(mutex);
  return *tables.try_emplace({custom, axes}, custom, axes).first->second.root();
}

}  // namespace lockstep::config

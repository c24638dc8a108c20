// OpenCL's printf on a GPU. It copies the call into the host's memory, and the host formats it after the launch.
// `crates/nvidia/src/printed.rs` has the host's side of the layouts.

typedef struct {
  unsigned long long used, capacity;
  char records[];
} Buffer;

// The arguments follow, then the format, then the strings that the arguments point to.
typedef struct {
  unsigned bytes, argument_bytes;
} Record;

unsigned buffer_low(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg26");
unsigned buffer_high(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg27");

// A walk over a call. Without a copy, it only measures.
typedef struct {
  const char *format, *arguments;
  char *copied_arguments, *copied_text;
  unsigned argument_bytes, text_bytes;
  _Bool is_malformed;
} Walk;

static _Bool is_among(char letter, const char *letters) {
  while (*letters && *letters != letter) letters++;
  return *letters;
}

static unsigned round_up(unsigned number, unsigned power_of_two) { return (number + power_of_two - 1) & -power_of_two; }

static void take_text(Walk *walk, const char *text) {
  do {
    if (walk->copied_text) walk->copied_text[walk->text_bytes] = *text;
    walk->text_bytes++;
  } while (*text++);
}

// Gives the argument's offset.
static unsigned take_argument(Walk *walk, unsigned bytes) {
  unsigned offset = round_up(walk->argument_bytes, bytes);
  walk->argument_bytes = offset + bytes;
  if (walk->copied_arguments)
    for (unsigned at = offset; at < offset + bytes; at++) walk->copied_arguments[at] = walk->arguments[at];
  return offset;
}

static void take_string(Walk *walk) {
  unsigned offset = take_argument(walk, sizeof(char *));
  const char *string = *(const char **)(walk->arguments + offset);
  if (!string) return;
  if (walk->copied_arguments) *(char **)(walk->copied_arguments + offset) = walk->copied_text + walk->text_bytes;
  take_text(walk, string);
}

// Takes what follows a `%`.
static void take_conversion(Walk *walk) {
  const char *at = walk->format;
  for (; is_among(*at, "-+ #.*0123456789"); at++)
    if (*at == '*') take_argument(walk, 4);
  unsigned elements = 0, element_bytes = 4;
  if (*at == 'v')
    while (is_among(*++at, "0123456789")) elements = elements * 10 + *at - '0';
  for (; is_among(*at, "hlzjtL"); at++) {
    _Bool follows_h = at[-1] == 'h';
    element_bytes = *at == 'h' ? (follows_h ? 1 : 2) : (follows_h ? 4 : 8);
  }
  unsigned vector_bytes = element_bytes * (elements == 3 ? 4 : elements);
  _Bool is_width = elements <= 16 && !(vector_bytes & (vector_bytes - 1));
  if (!is_width || !is_among(*at, "%diouxXcaAeEfFgGpns")) {
    walk->is_malformed = 1;
    return;
  }
  if (*at == 's')
    take_string(walk);
  else if (*at != '%')
    take_argument(walk, elements ? vector_bytes : is_among(*at, "diouxXc") && element_bytes < 8 ? 4 : 8);
  walk->format = at + 1;
}

static __attribute__((noinline)) Walk take_call(const char *format, const char *arguments, char *copied_arguments,
                                                char *copied_text) {
  Walk walk = {format, arguments, copied_arguments, copied_text};
  take_text(&walk, format);
  while (*walk.format)
    if (*walk.format++ == '%' && arguments) take_conversion(&walk);
  return walk;
}

int printf(const char *format, const char *arguments) {
  Buffer *buffer = (Buffer *)((unsigned long long)buffer_high() << 32 | buffer_low());
  Walk measured = take_call(format, arguments, 0, 0);
  Record record = {round_up(sizeof record + measured.argument_bytes + measured.text_bytes, 8), measured.argument_bytes};
  unsigned long long start = __atomic_fetch_add(&buffer->used, record.bytes, __ATOMIC_RELAXED);
  if (start >= buffer->capacity) return -1;
  // The host takes a record that does not fit for the end.
  *(Record *)(buffer->records + start) = record;
  if (start + record.bytes > buffer->capacity) return -1;
  char *copy = buffer->records + start + sizeof record;
  take_call(format, arguments, copy, copy + record.argument_bytes);
  return -measured.is_malformed;
}

"""The event classes locks, io and memory, against planted answers."""
import ctypes.util
import shutil
import signal
import unittest

from traced import TracedCase, plain, program

MS = 1000000
LINKS = [(), ("-static",), ("-no-pie", "-fno-pie", "-D_FORTIFY_SOURCE=2"),
         ("-fno-plt", "-flto", "-D_FILE_OFFSET_BITS=64")]
CXX_PROGRAM = """
    #include <condition_variable>
    #include <fstream>
    #include <mutex>
    #include <thread>
    #include <unistd.h>
    struct alignas(64) Wide { char bytes[640]; };
    char *volatile text; Wide *volatile wide;
    void allocate() { text = new char[1000]; wide = new Wide; delete[] text; delete wide; }
    void save() { std::ofstream("out") << std::string(70000, 'x') << 12; }
    std::mutex mutex; std::condition_variable changed; bool ready;
    void produce() { std::lock_guard<std::mutex> hold(mutex); ready = true; changed.notify_one(); }
    int main() {
        for (int i = 0; i < 1000; i++) allocate();
        save();
        std::unique_lock<std::mutex> hold(mutex);
        std::thread producer(produce);
        while (!ready) changed.wait(hold);
        hold.unlock();
        producer.join();
    }
"""


class Watching(TracedCase):
    def watch(self, classes, *argv, env=None, **options):
        shutil.rmtree(self.dir / "instr-traces", ignore_errors=True)
        done = self.call(*argv, env={"INSTR_EVENTS": classes, **(env or {})}, **options)
        self.instr("check")
        return done

    def rows(self, table, key):
        return {row[key]: row for row in self.table("report", "--table", table)}

    def events(self, *words):
        return [row for row in self.table("dump") if row["event"] in words]

    def files(self):
        return {name.replace(f"{self.dir}/", ""): (int(row["read_bytes"]), int(row["written_bytes"]))
                for name, row in self.rows("io", "file").items()}

    def allocated(self):
        return {name: (int(row["allocations"]), int(row["allocated_bytes"]))
                for name, row in self.rows("memory", "function").items()}


class Locks(Watching):
    def test_every_kind_of_wait_and_who_ended_it(self):
        kinds = {"on_mutex": "mutex", "on_timed_mutex": "mutex", "on_rwlock": "rwlock",
                 "on_condition": "condition", "on_barrier": "barrier", "on_semaphore": "semaphore",
                 "on_c11_mutex": "mutex", "on_c11_condition": "condition", "on_join": "join"}
        for flags in LINKS[:2]:
            address = self.watch("+locks", program("waits", *flags), "every_kind").stdout.strip()
            rows, functions = self.rows("locks", "function"), self.rows("functions", "function")
            for name, kind in kinds.items():
                row = rows[name]
                self.assertEqual((row["kind"], row["waits"], row["ended_by"]),
                                 (kind, "1", "9" if kind == "join" else "0"), name)
                self.assertGreater(int(row["wait_ns"]), 100 * MS)
                self.assertEqual(functions[name]["wait_ns"], row["wait_ns"])
            self.assertEqual(rows["on_mutex"]["address"], address)
            steps = [(row["event"], row["thread"]) for row in self.events("wait", "wake", "waited")
                     if row["name"] == "mutex " + rows["on_mutex"]["lock"]]
            self.assertEqual(steps[:3], [("wait", "1"), ("wake", "0"), ("waited", "1")])
            self.assertEqual(self.rows("blocked", "thread"), {})

    def test_a_lock_is_named_and_chosen_by_its_symbol_or_address(self):
        self.watch("+locks", program("waits"), "every_kind")
        row = self.rows("locks", "function")["on_semaphore"]
        self.assertRegex(row["lock"], "^[a-z_]+$")
        for glob in [row["lock"], row["address"]]:
            self.assertEqual(self.table("report", "--table", "locks", "--lock", glob), [row])
            self.assertEqual({event["name"] for event in self.table("dump", "--lock", glob)
                              if event["event"] in ("wait", "wake", "waited")},
                             {"semaphore " + row["lock"]})

    def test_a_window_cuts_a_wait(self):
        self.watch("+locks", program("waits"), "every_kind")
        middle = int(self.events("waited")[0]["time_ns"]) - 50 * MS
        for window in [(middle, middle + 50 * MS + 1), (0, middle)]:
            rows = self.table("report", "--table", "locks", "--thread", "1",
                              f"--since={window[0]}ns", f"--until={window[1]}ns")
            self.assertEqual([row["unfinished"] for row in rows], ["0" if window[0] else "1"])
            self.assertLessEqual(int(rows[0]["wait_ns"]), window[1] - window[0])

    def test_a_window_inside_a_wait_and_a_pause_inside_one(self):
        self.write("across.c", """\
            #include <instr.h>
            #include <pthread.h>
            #include <unistd.h>
            pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
            int ends[2];
            void *take(void *none) { pthread_mutex_lock(&mutex); return none; }
            void *listen_on(void *none) { char byte; return read(ends[0], &byte, 1) ? none : 0; }
            int main(void) {
                pthread_t a, b;
                pipe(ends), pthread_mutex_lock(&mutex);
                pthread_create(&a, 0, take, 0), pthread_create(&b, 0, listen_on, 0);
                usleep(200000), instr_mark("from"), usleep(20000), instr_mark("to");
                instr_pause(), usleep(100000), instr_resume();
                pthread_mutex_unlock(&mutex), write(ends[1], "x", 1);
                pthread_join(a, 0), pthread_join(b, 0);
            }""")
        self.watch("+locks,+io", self.build("across.c", "-pthread"))
        for window in [], ["--since", "from", "--until", "to"], ["--since", "from", "--function", "[tl]*"]:
            rows = {row["function"]: row for row in self.table("report", *window)}
            for function, column in ("take", "wait_ns"), ("listen_on", "io_ns"):
                self.assertAlmostEqual(int(rows[function][column]) / int(rows[function]["total_ns"]), 1, delta=0.2)

    def test_a_free_lock_records_nothing(self):
        self.watch("+locks", program("waits"), "uncontended")
        self.assertEqual(self.events("wait", "wake", "waited"), [])

    def test_a_deadlock_survives_a_kill(self):
        self.watch("+locks", program("waits"), "deadlock", status=-signal.SIGKILL)
        rows = self.rows("blocked", "function")
        self.assertEqual({name: (row["thread"], row["held_by"]) for name, row in rows.items()},
                         {"deadlock": ("0", "1"), "backwards": ("1", "0")})
        self.assertGreater(int(rows["backwards"]["wait_ns"]), 200 * MS)
        self.assertIn("Still waiting", self.instr("report").stdout)
        self.assertIn("backwards", {row["function"] for row in self.table("report", "--table=blocked", "--since=-10ms")})

    def test_cancellation_signals_and_errors_are_as_before(self):
        for flags in LINKS[:2]:
            self.assertEqual(self.watch("+locks", program("waits", *flags), "rough_ends").stdout,
                             self.call(plain("waits", *flags), "rough_ends").stdout)
            ends = [(row["name"].split()[0], row["param"].split(", ")[-1])
                    for row in self.events("waited") if not row["name"].startswith("join")]
            self.assertEqual(ends[:4], [("condition", "abandoned"), ("semaphore", "failed"),
                                        ("semaphore", "abandoned"), ("mutex", "timed out")])
            self.assertEqual(self.rows("blocked", "thread"), {})

    def test_each_round_of_a_barrier_has_one_last_thread(self):
        self.assertEqual(self.watch("+locks", program("waits"), "rounds").stdout, "800\n")
        ends = [row["param"] for row in self.events("waited") if row["name"].startswith("barrier")]
        self.assertEqual((len(ends), sum("ended by" in end for end in ends)), (800, 600))


class Files(Watching):
    def test_bytes_of_each_file(self):
        for flags in LINKS:
            self.watch("+io", program("resources", *flags), "files")
            files = self.files()
            pipe, = [name for name in files if name.startswith("pipe:")]
            tcp, = [name for name in files if name.startswith("tcp 127.0.0.1:")]
            self.assertEqual(files, {
                tcp: (0, 5),
                "plain": (730, 1230), "copied": (0, 500), "missing": (0, 0),
                "stream": (50005, 50005), "wide": (0, 3), "late": (0, 13), "one": (0, 1),
                "two": (0, 2), "three": (0, 3), "four": (0, 44), pipe: (7, 7), "unix plug": (9, 9)})
            row = self.rows("io", "file")[str(self.dir / "plain")]
            self.assertEqual((row["opens"], row["syncs"], row["writes"]), ("1", "1", "3"))
            self.assertEqual(self.rows("functions", "function")["streams"]["written_bytes"], "50008")
            self.assertEqual((self.dir / "plain").stat().st_mode & 0o700, 0o600)
        self.assertIn(("missing", "ENOENT"), [(r["name"], r["param"]) for r in self.events("open")])

    def test_a_long_path_with_odd_bytes(self):
        folder = self.dir / ("d" * 200) / ("\x1b" + "e" * 200)
        folder.mkdir(parents=True)
        self.watch("+io", program("resources"), "files", cwd=folder,
                   env={"INSTR_DIR": self.dir / "instr-traces"})
        self.assertEqual(self.files()[f"{'d' * 200}/\\x1b{'e' * 200}/plain"], (730, 1230))


class Memory(Watching):
    def test_bytes_of_each_function_and_the_peak(self):
        for flags in LINKS:
            self.watch("+memory", program("resources", *flags), "blocks", "kill",
                       status=-signal.SIGKILL)
            self.assertEqual(self.allocated(), {"churn": (1000, 100000), "every_form": (5, 4000),
                                                "climb": (2, 5000000)})
            heap = self.rows("heap", "node")["0"]
            self.assertEqual((heap["peak_bytes"], heap["peak_function"], heap["end_bytes"]),
                             ("5000000", "climb", "2000000"))
        self.assertEqual([row["param"] for row in self.events("heap")[-3:]],
                         ["3000000", "5000000", "2000000"])

    def test_an_allocator_in_the_program_is_left_alone(self):
        self.write("own.c", """
            #include <string.h>
            static char heap[1 << 20]; static size_t used;
            void *malloc(size_t size) { used += (size + 15) & -16; return heap + sizeof heap - used; }
            void free(void *block) {}
            void *calloc(size_t count, size_t size) { return malloc(count * size); }
            void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
        """)
        self.write("main.c", "#include <string.h>\nint main(int n, char **v) { return !strdup(*v); }")
        for flags in [(), ("-static",), ("-static", "-flto")]:
            app = self.build("main.c", "own.c", "-fno-builtin", *flags)
            self.assertIn("cannot see", self.watch("all", app).stderr)
            self.assertIn("main;malloc", self.paths())
            self.assertEqual(self.allocated(), {})

    def test_a_static_allocator_whose_aligned_forms_lie_in_a_member_of_their_own(self):
        self.write("plain.c", """
            #include <stddef.h>
            static char heap[1 << 20]; static size_t used;
            void *malloc(size_t size) { used += (size + 15) & -16; return heap + sizeof heap - used; }
            void free(void *block) {}
            void *calloc(size_t count, size_t size) { return malloc(count * size); }
            void *realloc(void *old, size_t size) { return malloc(size); }
        """)
        self.write("aligned.c", "void *memalign(long alignment, long size) { return (void *)7; }")
        self.write("main.c", """
            #include <malloc.h>
            int main(void) { return malloc(1) ? (long)memalign(64, 1) : 0; }
        """)
        self.call("cc", "-fno-builtin", "-c", "plain.c", "aligned.c")
        self.call("ar", "rc", "libown.a", "plain.o", "aligned.o")
        self.call(self.build("main.c", "-fno-builtin", "-static", "-L.", "-lown"), status=7)


class Everything(Watching):
    def test_all_are_off_by_default(self):
        self.call(program("resources"), "files")
        self.assertEqual(self.events("read", "write", "open", "allocate", "heap"), [])

    def test_a_function_of_the_same_name_in_an_archive_is_still_the_one_called(self):
        self.write("send.c", "double send(double x) { return 2 * x; }")
        self.write("main.c", "double send(double);\nint main(void) { return send(3.5); }")
        self.call("cc", "-c", "send.c")
        self.call("ar", "rc", "libsend.a", "send.o")
        self.call(self.build("main.c", "-static", "-L.", "-lsend"), status=7)

    def check_cxx(self, *flags, env=None):
        self.write("main.cpp", CXX_PROGRAM)
        app = self.build("main.cpp", "-std=c++17", "-pthread", *flags)
        self.assertEqual(self.watch("all", app, env=env).stderr, "")
        self.assertEqual(self.allocated()["allocate()"], (2000, 1640000))
        self.assertLess(int(self.rows("heap", "node")["0"]["peak_bytes"]), 300000)
        self.assertEqual(self.files()["out"], (0, 70002))
        self.assertIn(("condition", "main", "1"), [
            (row["kind"], row["function"], row["ended_by"])
            for row in self.table("report", "--table", "locks")])

    def test_calls_from_the_cxx_library(self):
        self.check_cxx()
        self.check_cxx("-static")
        self.instr("convert", "--to", "chrome", "-o", "timeline.json")
        for name in ["heap bytes", "condition changed", f"{self.dir}/out"]:
            self.assertIn(name, (self.dir / "timeline.json").read_text())

    def test_under_sanitizers(self):
        self.check_cxx("-fsanitize=address")
        self.check_cxx("-fsanitize=thread")

    @unittest.skipUnless(ctypes.util.find_library("jemalloc"), "needs jemalloc")
    def test_under_jemalloc(self):
        self.check_cxx(env={"LD_PRELOAD": ctypes.util.find_library("jemalloc")})

    def test_a_library_that_is_loaded_later_from_the_callers_path(self):
        self.write("lib/loaded.c", """
            #include <fcntl.h>
            #include <unistd.h>
            __attribute__((constructor)) static void early(void) { write(creat("early", 0600), "a", 1); }
            void use(void) { write(creat("used", 0600), "abc", 3); }
        """)
        self.call("cc", "-shared", "-fPIC", "lib/loaded.c", "-o", "lib/libloaded.so")
        self.watch("+io", program("resources", f"-Wl,-rpath={self.dir}/lib"), "loads")
        self.assertEqual(self.files(), {"early": (0, 2), "used": (0, 6)})

    def test_a_table_alone_says_what_the_run_did_not_keep(self):
        self.watch("+io", program("resources"), "files", env={"INSTR_MODE": "profile"})
        self.assertIn("no events", self.instr("report", "--table", "io").stdout)

package io.rocecm.ernic;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.dump.Diagnosis;
import io.rocecm.ernic.dump.Report;
import io.rocecm.ernic.dump.SavedDump;
import io.rocecm.ernic.dump.Snapshot;
import io.rocecm.ernic.map.RegisterLine;
import io.rocecm.ernic.map.RegisterMap;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The registers of a device or of a saved dump, by name and field, and what is wrong with them. Immutable. */
public final class RegisterDump {
    /**
     * One register. {@link #toString} is one line, which a {@link Reader} reads back.
     *
     * @param qpn the queue pair whose block holds it, if any
     * @param region the entry of the memory-region table that holds it, if any
     */
    public record Entry(
            OptionalInt qpn, OptionalInt region, String register, int offset, int value, Map<String, Integer> fields) {
        @Override
        public String toString() {
            String other = region.isPresent() ? "MR " + region.getAsInt() : "global";
            return RegisterLine.of(qpn.isPresent() ? "QP " + qpn.getAsInt() : other, register, offset, value, fields);
        }
    }

    /** The global registers, one queue pair or one memory region, under a title that sums them up. */
    public record Section(String title, List<Entry> entries) {}

    /** How sure it is that traffic suffers. */
    public enum Severity {
        ERROR,
        WARNING,
        NOTE
    }

    /**
     * Something that deserves a look.
     *
     * @param code a fixed name for its kind, such as {@code fatal-queue-pair}
     */
    public record Finding(String code, Severity severity, OptionalInt qpn, String message) {}

    private final List<Section> sections;
    private final List<Finding> findings;
    private final int linesPassedOver;

    private RegisterDump(List<Section> sections, List<Finding> findings, int linesPassedOver) {
        this.linesPassedOver = linesPassedOver;
        this.sections = List.copyOf(sections);
        this.findings = List.copyOf(findings);
    }

    public static Reader reader(Generation generation) {
        return new Reader(requireNonNull(generation, "generation"));
    }

    /** Queue pairs and regions that hold only their reset values are left out. */
    public List<Section> sections() {
        return sections;
    }

    /** The gravest first. */
    public List<Finding> findings() {
        return findings;
    }

    /** How many lines of a text were about something else, as in a program's log. Comments do not count. */
    public int linesPassedOver() {
        return linesPassedOver;
    }

    /** Says how to read. It never writes to a device. Each {@link IOException} has a message of one line. */
    public static final class Reader {
        private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);
        private static final int FILE_TYPE = 0xF000;
        private static final int CHARACTER_DEVICE = 0x2000;

        private RegisterMap map;
        private int firstQpn = 1;
        private @Nullable Integer lastQpn;
        private @Nullable Long origin;
        private @Nullable DmaMemory memory;

        private Reader(Generation generation) {
            map = new RegisterMap(generation);
        }

        /** As {@link Ernic.Builder#globalBase}. */
        public Reader globalBase(int offset) {
            map = new RegisterMap(map.generation(), offset);
            return this;
        }

        /** Only these queue pairs. By default all in a dump, and of a device all up to the highest that is enabled. */
        public Reader qpns(int first, int last) {
            firstQpn =
                    Checks.inRange("the first QPN", first, 1, map.generation().maxQpn());
            lastQpn =
                    Checks.inRange("the last QPN", last, first, map.generation().maxQpn());
            return this;
        }

        /**
         * Where the window starts: an offset in a device or an image (default 0), or an address in a text (by default
         * the multiple of the window's size at which most lines name a register).
         */
        public Reader origin(long address) {
            if (address < 0 || address % Integer.BYTES != 0) {
                throw new IllegalArgumentException(
                        "the window's start, 0x%x, is not a multiple of 4".formatted(address));
            }
            origin = address;
            return this;
        }

        /** Where to look for the fatal-error queue and the error buffer, which have the causes. The caller closes it. */
        public Reader dma(DmaMemory value) {
            memory = requireNonNull(value, "memory");
            return this;
        }

        /** Maps a character device or a file in {@code /sys}, and reads anything else as a saved dump. */
        public RegisterDump read(Path path) throws IOException {
            if (!Files.isReadable(path) || isDevice(path) || Files.isDirectory(path)) {
                try (RegisterWindow window =
                        RegisterWindow.mapReadOnly(path, origin == null ? 0 : origin, Snapshot.sizeOf(map))) {
                    return read(window);
                }
            }
            // The stream of Files seeks, which a pipe does not allow.
            try (InputStream in = new FileInputStream(path.toFile())) {
                return read(in);
            } catch (IOException e) {
                throw new IOException("cannot read " + path + ": " + e.getMessage(), e);
            }
        }

        /** Reads a live device. If a ring has work in it, this looks again after 200 ms to tell stuck from busy. */
        public RegisterDump read(RegisterWindow window) throws IOException {
            Snapshot first = Snapshot.of(map, window, lastQpn);
            RegisterDump dump = report(first, null);
            if (dump.findings.stream().noneMatch(Diagnosis::needsSecondLook)) {
                return dump;
            }
            LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
            return report(Snapshot.of(map, window, lastQpn), first);
        }

        /** Reads a little-endian image of the window, or up to 32 MiB of text with addresses and values in hex. */
        public RegisterDump read(InputStream saved) throws IOException {
            return report(SavedDump.read(saved, map, origin), null);
        }

        private static boolean isDevice(Path path) throws IOException {
            if (Files.isRegularFile(path)) {
                return path.toRealPath().startsWith("/sys");
            }
            return ((int) Files.getAttribute(path, "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE;
        }

        private RegisterDump report(Snapshot now, @Nullable Snapshot earlier) {
            int last = lastQpn == null ? map.generation().maxQpn() : lastQpn;
            Report report = Report.of(now, earlier, memory, firstQpn, last);
            return new RegisterDump(report.sections(), report.findings(), now.linesPassedOver());
        }
    }
}

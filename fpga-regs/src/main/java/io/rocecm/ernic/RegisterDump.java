package io.rocecm.ernic;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rocecm.api.internal.AddressText;
import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Register;
import io.rocecm.ernic.internal.Register.Block;
import io.rocecm.ernic.internal.RegisterMap;
import io.rocecm.ernic.internal.Registers;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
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
            return RegisterWrite.line(
                    qpn.isPresent() ? "QP " + qpn.getAsInt() : other, register, offset, value, fields);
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

    private RegisterDump(List<Section> sections, List<Finding> findings) {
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

    /** Says how to read. It never writes to a device. Each {@link IOException} has a message of one line. */
    public static final class Reader {
        private static final int MOST_TEXT_BYTES = 32 << 20;
        private static final int BYTES_TO_TELL_TEXT = 4096;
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
         * the lowest one there, rounded down to a multiple of the window's size).
         */
        public Reader origin(long address) {
            if (address < 0 || address % Integer.BYTES != 0) {
                throw new IllegalArgumentException(
                        "the window's start, 0x%x, is not a multiple of 4".formatted(address));
            }
            origin = address;
            return this;
        }

        /** Where to look for the fatal-error queue, which alone has a fatal queue pair's code. The caller closes it. */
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
            InputStream in = new BufferedInputStream(saved);
            in.mark(BYTES_TO_TELL_TEXT);
            byte[] start = in.readNBytes(BYTES_TO_TELL_TEXT);
            in.reset();
            boolean utf16 = start.length > 1 && (start[0] & start[1]) == -2 && (start[0] | start[1]) == -1;
            if (!utf16 && IntStream.range(0, start.length).anyMatch(i -> start[i] == 0 || start[i] == -1)) {
                return report(Snapshot.of(map, image(in), map.generation().maxQpn()), null);
            }
            byte[] text = in.readNBytes(MOST_TEXT_BYTES + 1);
            if (text.length > MOST_TEXT_BYTES) {
                throw new IOException("a text dump may have at most " + (MOST_TEXT_BYTES >> 20) + " MiB");
            }
            return report(Snapshot.of(map, DumpText.parse(new String(text, utf16 ? UTF_16 : UTF_8)), origin), null);
        }

        private static boolean isDevice(Path path) throws IOException {
            if (Files.isRegularFile(path)) {
                return path.toRealPath().startsWith("/sys");
            }
            return ((int) Files.getAttribute(path, "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE;
        }

        private RegisterWindow image(InputStream in) throws IOException {
            // Not skip, which seeks too.
            for (long left = origin == null ? 0 : origin; left > 0; left -= BYTES_TO_TELL_TEXT) {
                if (in.readNBytes((int) Math.min(left, BYTES_TO_TELL_TEXT)).length == 0) {
                    throw new IOException("it ends before offset 0x%x".formatted(origin));
                }
            }
            IntBuffer words = ByteBuffer.wrap(in.readNBytes(Snapshot.sizeOf(map)))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asIntBuffer();
            RegisterWindow image = RegisterWindow.inMemory(Math.max(1, words.limit()) * Integer.BYTES);
            while (words.hasRemaining()) {
                image.write(words.position() * Integer.BYTES, words.get());
            }
            return image;
        }

        private RegisterDump report(Snapshot now, @Nullable Snapshot earlier) {
            List<Section> sections = new ArrayList<>();
            List<Entry> globals = new ArrayList<>(entries(now, Block.GLOBAL, 0));
            for (int word = 0; word <= map.generation().maxQpn() / Integer.SIZE; word++) {
                globals.addAll(entries(now, Block.BITMAP, word).stream()
                        .filter(Reader::isUsed)
                        .toList());
            }
            sections.add(new Section("ERNIC " + map.generation() + ownAddresses(now), List.copyOf(globals)));
            Diagnosis diagnosis = new Diagnosis(now, earlier, memory);
            if (now.registers.isDead()) {
                return new RegisterDump(sections, diagnosis.findings());
            }
            for (int qpn = firstQpn; qpn <= (lastQpn == null ? map.generation().maxQpn() : lastQpn); qpn++) {
                List<Entry> entries = entries(now, Block.QUEUE_PAIR, qpn);
                if (entries.stream().anyMatch(Reader::isUsed)) {
                    sections.add(new Section(title(now, qpn), entries));
                    diagnosis.examine(qpn);
                }
            }
            for (int region = 0; region < map.regions(); region++) {
                List<Entry> entries = entries(now, Block.REGION, region);
                if (entries.stream().anyMatch(Reader::isUsed)) {
                    sections.add(new Section("memory region " + region, entries));
                }
            }
            return new RegisterDump(sections, diagnosis.findings());
        }

        private static boolean isUsed(Entry entry) {
            // A queue pair that was never used says that it is empty.
            int idle = entry.register.equals(Register.STATQP.name())
                    ? Field.SQ_EMPTY.mask(Generation.V3) | Field.OUTSTANDING_EMPTY.mask(Generation.V3)
                    : 0;
            return (entry.value & ~idle) != 0;
        }

        private List<Entry> entries(Snapshot now, Block block, int index) {
            return Arrays.stream(Register.values())
                    .filter(register -> register.block() == block && now.has(register, index))
                    .map(register -> {
                        int value = now.registers.at(index).read(register);
                        return new Entry(
                                block == Block.QUEUE_PAIR ? OptionalInt.of(index) : OptionalInt.empty(),
                                block == Block.REGION ? OptionalInt.of(index) : OptionalInt.empty(),
                                register.name(),
                                map.offset(register, index),
                                value,
                                Field.decode(map.generation(), register, value));
                    })
                    .toList();
        }

        private static String ownAddresses(Snapshot now) {
            StringBuilder text = new StringBuilder();
            if (now.has(Register.MACXADDLSB, 0) && now.has(Register.MACXADDMSB, 0)) {
                text.append(", ").append(now.registers.ownMac());
            }
            for (boolean ipv6 : new boolean[] {false, true}) {
                if (!now.registers.ownAddress(ipv6).isAnyLocalAddress()) {
                    text.append(", ").append(AddressText.format(now.registers.ownAddress(ipv6)));
                }
            }
            return text.toString();
        }

        private static String title(Snapshot now, int qpn) {
            Registers queuePair = now.registers.at(qpn);
            String title = "queue pair " + qpn;
            if (now.has(qpn, Field.ENABLE)) {
                title += queuePair.isSet(Field.ENABLE) ? ", enabled" : ", disabled";
            }
            if (queuePair.isSet(Field.PEER_QPN) && now.has(qpn, Field.IPV6) && now.has(Register.IPDESADDR1, qpn)) {
                title += ", to QPN %s at %s"
                        .formatted(queuePair.get(Field.PEER_QPN), AddressText.format(queuePair.peerAddress()));
            }
            boolean macKnown = now.has(Register.MACDESADDLSB, qpn) && now.has(Register.MACDESADDMSB, qpn);
            return qpn != 1 && macKnown ? title + " via " + queuePair.peerMac() : title;
        }
    }
}

package io.rocecm.tools.testkit;

import io.rocecm.capture.file.PcapWriter;
import io.rocecm.codec.Field;
import io.rocecm.codec.View;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.ExtensionHeader;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.testkit.conform.Suite;
import io.rocecm.testkit.vectors.GoldenFrame;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.output.JsonLine;
import io.rocecm.tools.output.OutputFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm vectors}. Users keep its files, so a change to their meaning needs a new {@link #FORMAT_VERSION}. */
@Command(name = "vectors", description = "Export golden frames, valid and broken, as pcap, JSON and hex for $readmemh.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class VectorsCommand implements Callable<Integer> {
    private static final String FORMAT = "rocecm-vectors";
    private static final String BEATS_FORMAT = "rocecm-beats";
    private static final int FORMAT_VERSION = 1;
    /** The headers that have no layer in {@code fields}. */
    private static final List<ExtensionHeader> PLAIN_HEADERS = List.of(
            ExtensionHeader.ATOMIC_ETH,
            ExtensionHeader.ATOMIC_ACK_ETH,
            ExtensionHeader.IMMEDIATE,
            ExtensionHeader.IETH);

    @ParentCommand
    private CommandContext rocecm;

    @Parameters(paramLabel = "DIR", defaultValue = "vectors", description = "Where the files go (default: vectors).")
    private Path directory;

    @Option(names = "--suite", paramLabel = "cm|data|all", description = "CM messages (the default), or data packets.")
    private Suite suite = Suite.CM;

    @Option(names = "--beats", paramLabel = "BITS", description = "Also as AXI-Stream beats of this width.")
    private @Nullable Integer beatBits;

    @Option(names = "--no-ethernet", description = "Start each frame at its IP header, in hex and JSON.")
    private boolean noEthernet;

    @Option(names = "--no-icrc", description = "End each frame before its ICRC, in hex and JSON.")
    private boolean noIcrc;

    @Option(names = "--force", description = "Replace files that have other contents.")
    private boolean force;

    @Option(names = "--json", description = "Print the summary as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        Map<Path, byte[]> files = new LinkedHashMap<>();
        List<GoldenFrame> frames = new ArrayList<>();
        if (suite != Suite.DATA) {
            frames.addAll(export(Suite.CM, GoldenFrame.all(), files));
        }
        if (suite != Suite.CM) {
            frames.addAll(export(Suite.DATA, GoldenFrame.data(), files));
        }
        write(files);

        long broken = frames.stream().filter(frame -> frame.drop().isPresent()).count();
        long valid = frames.size() - broken;
        if (json) {
            rocecm.console.line(new JsonLine()
                    .with("type", "summary")
                    .with("directory", directory)
                    .with("valid", valid)
                    .with("broken", broken));
        } else {
            rocecm.console.line("wrote " + valid + " valid and " + broken + " broken frames to " + directory);
        }
        return Exit.DONE;
    }

    /** Adds one suite's files, and returns its frames. */
    private List<GoldenFrame> export(Suite part, List<GoldenFrame> all, Map<Path, byte[]> files) throws IOException {
        // Without its ICRC, a frame with no other defect would be valid.
        List<GoldenFrame> frames = all.stream()
                .filter(frame -> !noIcrc || !frame.drop().equals(Optional.of("bad-icrc")))
                .toList();
        String index = part == Suite.DATA ? "data-vectors" : "vectors";
        files.put(directory.resolve(index + ".json"), index(frames, part == Suite.DATA));
        files.put(directory.resolve(index + ".pcap"), pcap(frames));
        for (GoldenFrame frame : frames) {
            files.put(directory.resolve(frame.name() + ".hex"), hex(frame));
            if (beatBits != null) {
                files.put(
                        directory.resolve(frame.name() + "." + beatBits + ".beats"), beats(frame, new Beats(beatBits)));
            }
        }
        return frames;
    }

    /** Looks at every file before it writes any, so that a refusal leaves no mixture of two exports. */
    private void write(Map<Path, byte[]> files) throws IOException {
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new IOException(directory + " is not a directory");
        }
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            if (!force
                    && Files.exists(file.getKey(), LinkOption.NOFOLLOW_LINKS)
                    && !holds(file.getKey(), file.getValue())) {
                throw new IOException(file.getKey() + " has other contents: choose another directory, or give --force");
            }
        }
        Files.createDirectories(directory);
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            if (!holds(file.getKey(), file.getValue())) {
                OutputFiles.write(file.getKey(), file.getValue());
            }
        }
    }

    private static boolean holds(Path file, byte[] contents) throws IOException {
        return Files.isRegularFile(file)
                && Files.size(file) == contents.length
                && Arrays.equals(Files.readAllBytes(file), contents);
    }

    private byte[] index(List<GoldenFrame> frames, boolean withContents) {
        List<JsonLine> entries = new ArrayList<>();
        for (GoldenFrame frame : frames) {
            byte[] bytes = frame.bytes(!noEthernet, !noIcrc);
            JsonLine entry = new JsonLine()
                    .with("name", frame.name())
                    .with("description", frame.description())
                    .with("frame", entries.size() + 1)
                    .with("valid", frame.drop().isEmpty());
            frame.drop().ifPresent(reason -> entry.with("drop", reason));
            expectedIcrc(frame).ifPresent(icrc -> entry.with("expectedIcrc", icrc));
            entries.add(entry.with("length", bytes.length)
                    .with("bytes", HexFormat.of().formatHex(bytes))
                    .with("fields", fields(frame)));
            if (withContents) {
                addContents(Frame.decodeEthernet(frame.bytes(true, true)).orElseThrow(), entry);
            }
        }
        JsonLine index = new JsonLine()
                .with("format", FORMAT)
                .with("version", FORMAT_VERSION)
                .with("ethernet", !noEthernet)
                .with("icrc", !noIcrc)
                .with("vectors", entries);
        return (index + "\n").getBytes(StandardCharsets.US_ASCII);
    }

    private static void addContents(Frame packet, JsonLine entry) {
        JsonLine headers = new JsonLine();
        for (ExtensionHeader header : PLAIN_HEADERS) {
            packet.extension(header)
                    .ifPresent(
                            bytes -> headers.with(header.name(), HexFormat.of().formatHex(bytes)));
        }
        entry.with("otherHeaders", headers).with("payload", HexFormat.of().formatHex(packet.payload()));
    }

    /** In wire order. A testbench for an ICRC generator needs it even when the frames come without one. */
    private static Optional<String> expectedIcrc(GoldenFrame golden) {
        return Frame.decodeEthernet(golden.bytes(true, true))
                .toOptional()
                .map(frame -> HexFormat.of().toHexDigits(Integer.reverseBytes(frame.expectedIcrc())));
    }

    /** Fields of more than 32 bits are hex, since many JSON readers round large numbers. */
    private JsonLine fields(GoldenFrame frame) {
        JsonLine layers = new JsonLine();
        for (View layer : frame.layers()) {
            JsonLine values = new JsonLine();
            for (Field field : layer.fields()) {
                values.with(
                        field.name(),
                        field.width() <= Integer.SIZE
                                ? layer.get(field)
                                : HexFormat.of().formatHex(layer.getBytes(field)));
            }
            if (!noEthernet || !(layer instanceof Ethernet || layer instanceof Vlan)) {
                layers.with(layer.layout().name(), values);
            }
        }
        return layers;
    }

    /** Always whole frames, which is what capture tools read. */
    private static byte[] pcap(List<GoldenFrame> frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (PcapWriter pcap = PcapWriter.create(bytes)) {
            for (int i = 0; i < frames.size(); i++) {
                pcap.write(Instant.ofEpochMilli(i), frames.get(i).bytes(true, true));
            }
        }
        return bytes.toByteArray();
    }

    private byte[] hex(GoldenFrame frame) {
        byte[] bytes = frame.bytes(!noEthernet, !noIcrc);
        List<String> lines = new ArrayList<>();
        for (int start = 0; start < bytes.length; start += 16) {
            lines.add(HexFormat.ofDelimiter(" ").formatHex(bytes, start, Math.min(start + 16, bytes.length)));
        }
        return memoryFile(frame, FORMAT, bytes.length, lines);
    }

    private byte[] beats(GoldenFrame frame, Beats bus) {
        List<String> words = bus.words(frame.bytes(!noEthernet, !noIcrc));
        return memoryFile(frame, BEATS_FORMAT, words.size(), words);
    }

    /** The first line is for {@code $fscanf}: {@code $readmemh} does not tell how many words it has read. */
    private byte[] memoryFile(GoldenFrame frame, String format, int words, List<String> lines) {
        StringBuilder text = new StringBuilder();
        text.append("// " + format + " " + FORMAT_VERSION + " " + words + " "
                + frame.drop().orElse("valid") + "\n");
        text.append("// " + frame.name() + ": " + frame.description() + "\n");
        text.append("// From the " + (noEthernet ? "IP" : "Ethernet") + " header, " + (noIcrc ? "without" : "with")
                + " the ICRC\n");
        // With an address, simulators do not warn that the file is shorter than the memory.
        text.append("@0\n");
        lines.forEach(line -> text.append(line).append('\n'));
        return text.toString().getBytes(StandardCharsets.US_ASCII);
    }
}

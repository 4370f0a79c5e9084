package io.rocecm.tools.testkit;

import io.rocecm.capture.file.PcapWriter;
import io.rocecm.codec.Field;
import io.rocecm.codec.View;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Vlan;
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
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm vectors}. Users keep its files, so a change to their meaning needs a new {@link #FORMAT_VERSION}. */
@Command(name = "vectors", description = "Export golden frames, valid and broken, as pcap, JSON and hex for $readmemh.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class VectorsCommand implements Callable<Integer> {
    private static final String FORMAT = "rocecm-vectors";
    private static final int FORMAT_VERSION = 1;

    @ParentCommand
    private CommandContext rocecm;

    @Parameters(paramLabel = "DIR", defaultValue = "vectors", description = "Where the files go (default: vectors).")
    private Path directory;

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
        // Without its ICRC, a frame with no other defect would be valid.
        List<GoldenFrame> frames = GoldenFrame.all().stream()
                .filter(frame -> !noIcrc || !frame.drop().equals(Optional.of("bad-icrc")))
                .toList();
        Map<Path, byte[]> files = new LinkedHashMap<>();
        files.put(directory.resolve("vectors.json"), index(frames));
        files.put(directory.resolve("vectors.pcap"), pcap(frames));
        frames.forEach(frame -> files.put(directory.resolve(frame.name() + ".hex"), hex(frame)));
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

    private byte[] index(List<GoldenFrame> frames) {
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
        }
        JsonLine index = new JsonLine()
                .with("format", FORMAT)
                .with("version", FORMAT_VERSION)
                .with("ethernet", !noEthernet)
                .with("icrc", !noIcrc)
                .with("vectors", entries);
        return (index + "\n").getBytes(StandardCharsets.US_ASCII);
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

    /** The first line is for {@code $fscanf}: {@code $readmemh} does not tell how many words it has read. */
    private byte[] hex(GoldenFrame frame) {
        byte[] bytes = frame.bytes(!noEthernet, !noIcrc);
        StringBuilder text = new StringBuilder();
        text.append("// " + FORMAT + " " + FORMAT_VERSION + " " + bytes.length + " "
                + frame.drop().orElse("valid") + "\n");
        text.append("// " + frame.name() + ": " + frame.description() + "\n");
        text.append("// From the " + (noEthernet ? "IP" : "Ethernet") + " header, " + (noIcrc ? "without" : "with")
                + " the ICRC\n");
        // With an address, simulators do not warn that the file is shorter than the memory.
        text.append("@0\n");
        for (int start = 0; start < bytes.length; start += 16) {
            text.append(HexFormat.ofDelimiter(" ").formatHex(bytes, start, Math.min(start + 16, bytes.length)))
                    .append('\n');
        }
        return text.toString().getBytes(StandardCharsets.US_ASCII);
    }
}

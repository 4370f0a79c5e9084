package io.rocecm.tools.capture;

import io.rocecm.capture.decode.DecodedField;
import io.rocecm.capture.decode.DecodedFrame;
import io.rocecm.capture.decode.DecodedLayer;
import io.rocecm.capture.decode.Decoder;
import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.file.LinkType;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.IcrcState;
import io.rocecm.capture.packet.Packet;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.output.JsonLine;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm decode}. */
@Command(name = "decode", description = "Print the RoCE, InfiniBand and iWARP packets of a capture.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class DecodeCommand implements Callable<Integer> {
    @ParentCommand
    private CommandContext rocecm;

    @Mixin
    private CaptureFiles files;

    @Option(
            names = {"--fields", "-v"},
            description = "Print every field, with units and names.")
    private boolean fields;

    @Option(names = "--json", description = "Print JSON Lines, with every field.")
    private boolean json;

    @Option(names = "--hex", description = "Print each packet as a line of hex, which reads back in.")
    private boolean hex;

    @Option(names = "--cm", description = "Only CM messages, no data.")
    private boolean cmOnly;

    @Option(
            names = "--address",
            paramLabel = "ADDR",
            split = ",",
            description = "Only packets from or to this address.")
    private List<InetAddress> addresses = new ArrayList<>();

    @Option(
            names = "--port",
            paramLabel = "PORT",
            split = ",",
            description = "Only connections to this port, with their data.")
    private List<Integer> ports = new ArrayList<>();

    @Option(names = "--connection", paramLabel = "N", split = ",", description = "Only the connection shown as #N.")
    private List<Long> connections = new ArrayList<>();

    @Option(
            names = "--qp",
            paramLabel = "QPN",
            split = ",",
            description = "Only packets to this queue pair, and the answers to its requests.")
    private List<String> queuePairs = new ArrayList<>();

    @Option(names = "--frame", paramLabel = "N", split = ",", description = "Only the frame with this number.")
    private List<Long> frames = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        if (hex && (json || fields)) {
            throw new IllegalArgumentException("--hex cannot be combined with --json or --fields");
        }
        Predicate<DecodedFrame> filter = anyOf(addresses, Filters::address)
                .and(anyOf(ports, Filters::port))
                .and(anyOf(connections, Filters::connection))
                .and(anyOf(queuePairs, Filters::queuePair))
                .and(anyOf(frames, Filters::frame))
                .and(cmOnly ? Filters.cm() : frame -> true);
        Decoder decoder = new Decoder();
        Set<Integer> unsupportedLinks = new HashSet<>();
        long decoded = 0;
        long printed = 0;
        try (CaptureInput input = new CaptureInput(files, rocecm.console)) {
            while (input.next()) {
                CapturedFrame captured = input.frame();
                if (captured.linkType() == LinkType.UNSUPPORTED && captured.linkTypeCode() < 0) {
                    rocecm.console.warn(input.name() + ": skipping frame " + captured.number()
                            + ", which starts with no header that is known; its bytes may be swapped");
                } else if (captured.linkType() == LinkType.UNSUPPORTED
                        && unsupportedLinks.add(captured.linkTypeCode())) {
                    rocecm.console.warn(input.name() + ": skipping frames of link type " + captured.linkTypeCode()
                            + ", which is not supported");
                }
                DecodedFrame frame = decoder.decode(captured).orElse(null);
                decoded += frame == null ? 0 : 1;
                if (frame != null && filter.test(frame)) {
                    printed++;
                    print(frame);
                    if (rocecm.console.isClosed()) {
                        return Exit.DONE;
                    }
                }
            }
            if (printed == 0) {
                rocecm.console.warn(
                        input.name() + ": " + whyNothing(input.frame().number(), decoded));
            }
        }
        return Exit.DONE;
    }

    private static <T> Predicate<DecodedFrame> anyOf(List<T> values, Function<T, Predicate<DecodedFrame>> test) {
        return values.stream().map(test).reduce(Predicate::or).orElse(frame -> true);
    }

    private static String whyNothing(long frames, long decoded) {
        return decoded == 0
                ? "no RoCE, InfiniBand or iWARP packets (frames read: " + frames + "); 'rocecm analyze' may say why"
                : "no packet passes the filters (RDMA packets read: " + decoded + ")";
    }

    private void print(DecodedFrame frame) {
        if (json) {
            rocecm.console.line(toJson(frame));
        } else if (fields) {
            frame.fieldLines().forEach(rocecm.console::line);
            rocecm.console.line("");
        } else {
            rocecm.console.line(hex ? frame.hex() : frame.line());
        }
    }

    private static JsonLine toJson(DecodedFrame frame) {
        Packet packet = frame.packet();
        JsonLine line = new JsonLine().with("type", "packet").with("frame", frame.number());
        if (packet.frame().hasTime()) {
            line.with("time", BigDecimal.valueOf(packet.frame().timeNanos(), 9));
        }
        boolean iwarp = packet.kind() == Packet.Kind.TCP;
        if (iwarp || packet.encapsulation() != Encapsulation.UNKNOWN) {
            line.with("encapsulation", iwarp ? "iwarp" : JsonLine.word(packet.encapsulation()))
                    .with("source", packet.source())
                    .with("destination", packet.destination());
        }
        frame.connection().ifPresent(number -> line.with("connection", number));
        frame.port().ifPresent(port -> line.with("port", port));
        line.with("name", frame.name()).with("summary", frame.summary());
        if (iwarp) {
            line.with("notes", frame.notes());
        } else {
            line.with("icrc", JsonLine.word(packet.icrcState()));
        }
        if (packet.icrcState() == IcrcState.BAD) {
            line.with("expectedIcrc", Integer.toUnsignedLong(packet.expectedIcrc()));
        }
        if (packet.isCopy()) {
            line.with("copyOf", packet.copyOf());
        }
        line.with("missingBytes", packet.missingBytes()).with("defects", frame.defects());
        return withLayers(line, frame.layers());
    }

    private static JsonLine withLayers(JsonLine line, List<DecodedLayer> layers) {
        JsonLine values = new JsonLine();
        JsonLine meanings = new JsonLine();
        for (DecodedLayer layer : layers) {
            JsonLine layerValues = new JsonLine();
            values.with(layer.name(), layerValues);
            for (DecodedField field : layer.fields()) {
                layerValues.with(field.name(), field.value());
                field.meaning().ifPresent(meaning -> meanings.with(layer.name() + "." + field.name(), meaning));
            }
        }
        return line.with("layers", values).with("meanings", meanings);
    }
}

package io.rocecm.tools.options;

import io.rocecm.host.DeviceChoice;
import io.rocecm.host.IwarpSettings;
import io.rocecm.iwarp.codec.Rtr;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The settings of {@code --via iwarp}. */
final class IwarpOptions {
    private static final Set<String> ROCE_ONLY = Set.of(
            "--wire", "--qpns", "--mtu", "--guid", "--response-timeout", "--ack-timeout", "--cm-retries", "--state");

    /** Some ready-to-receive messages. */
    record RtrKinds(List<Rtr> kinds) {
        static RtrKinds parse(String text) {
            List<Rtr> kinds = new ArrayList<>();
            for (String word : text.split(",", -1)) {
                kinds.add(Stream.of(Rtr.values())
                        .filter(kind -> kind.name().equalsIgnoreCase(Values.trimmed(word)))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "'" + text + "' is not send, write or read, or a list such as write,read")));
            }
            return new RtrKinds(kinds.stream().distinct().toList());
        }
    }

    @Option(
            names = "--mpa-revision",
            paramLabel = "1|2",
            description = "What we send, and the most we take (default: 2).")
    private @Nullable Integer revision;

    @Option(names = "--no-fallback", description = "Do not try revision 1 when a listener closes on revision 2.")
    private boolean noFallback;

    @Option(names = "--no-crc", description = "Do not ask for CRCs; they are still used if the peer asks.")
    private boolean noCrc;

    @Option(names = "--markers", description = "Ask the peer to send markers.")
    private boolean markers;

    @Option(
            names = "--peer-to-peer",
            paramLabel = "KINDS",
            description = "Connect in peer-to-peer mode, and offer these ready-to-receive messages: send, write, read.")
    private RtrKinds offered = new RtrKinds(List.of());

    @Option(
            names = "--accept-rtr",
            paramLabel = "KINDS",
            description = "The ready-to-receive messages that a listener takes (default: all).")
    private RtrKinds accepted = new RtrKinds(List.of());

    @Option(names = "--strict", description = "Fail on depths that do not fit the peer's; do not adjust them.")
    private boolean strict;

    @Option(
            names = "--max-private-data",
            paramLabel = "BYTES",
            description = "The most to send, with revision 2's 4 bytes: up to 512 (default: 255, as Linux).")
    private @Nullable Integer maxPrivateData;

    @Option(names = "--first-fpdu-delay", paramLabel = "DURATION", description = "Pause behind the reply (default: 0).")
    private Duration firstFpduDelay = Duration.ZERO;

    @Option(
            names = "--socket-buffers",
            paramLabel = "BYTES",
            description = "TCP's two buffers (default: the kernel's).")
    private @Nullable Integer buffers;

    /** Refuses what only RoCE has. */
    static void check(LiveOptions live, List<OptionSpec> given) {
        for (OptionSpec option : given) {
            String name = option.longestName();
            if (name.equals("--pcap")) {
                throw new IllegalArgumentException(
                        "--pcap cannot go with --via iwarp, whose packets only the kernel sees; record with tcpdump");
            }
            if (ROCE_ONLY.contains(name)
                    || (name.equals("--device") && live.device != DeviceChoice.Builtin.NONE)
                    || (option.group() != null && option.group().typeInfo().getType() != IwarpOptions.class)) {
                throw new IllegalArgumentException(name + " is for RoCE, so it cannot go with --via iwarp");
            }
        }
    }

    IwarpSettings settings() {
        return new IwarpSettings(
                revision,
                !noFallback,
                !noCrc,
                markers,
                offered.kinds(),
                accepted.kinds(),
                strict,
                maxPrivateData,
                firstFpduDelay,
                buffers);
    }
}

package io.rocecm.tools.testkit;

import io.rocecm.codec.Mtu;
import io.rocecm.testkit.conform.Conformance;
import io.rocecm.tools.cli.Usage;
import io.rocecm.tools.options.Values;
import java.util.HexFormat;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code conform} is told of the peer's data path. */
final class DataOptions {
    private static final String REGION_PARTS = "ADDRESS:KEY:BYTES";

    @Option(names = "--region", paramLabel = REGION_PARTS, description = "Memory that the peer lets us READ and WRITE.")
    private @Nullable String region;

    @Option(names = "--echo", description = "The peer sends each SEND back.")
    private boolean echo;

    @Option(names = "--rping", description = "The peer is a server of rping that takes one client after another.")
    private boolean rping;

    @Option(names = "--peer-qpn", paramLabel = "N", description = "For a peer with no CM: its queue pair.")
    private @Nullable Integer peerQpn;

    @Option(names = "--peer-psn", paramLabel = "N", description = "The first PSN that it receives (default: 0).")
    private @Nullable Integer peerPsn;

    @Option(names = "--own-qpn", paramLabel = "N", description = "The queue pair that it sends to.")
    private @Nullable Integer ownQpn;

    @Option(names = "--own-psn", paramLabel = "N", description = "The first PSN that we receive (default: 0).")
    private @Nullable Integer ownPsn;

    @Option(names = "--mtu", paramLabel = "BYTES", description = "Its path MTU (default: 1024).")
    private @Nullable Integer mtu;

    boolean isGiven() {
        return region != null || echo || rping || peerQpn != null;
    }

    void check(boolean listen) {
        Usage.refuseIf(
                (peerQpn == null || ownQpn == null)
                        && Stream.of(peerQpn, ownQpn, peerPsn, ownPsn, mtu).anyMatch(Objects::nonNull),
                "--peer-psn, --own-psn and --mtu are for a peer with no CM, which needs both --peer-qpn and --own-qpn");
        Usage.refuseIf(listen && peerQpn != null, "--listen waits for a REQ, so it cannot go with --peer-qpn");
        Usage.refuseIf(echo && rping, "a server of rping does not echo; give --echo or --rping");
    }

    void applyTo(Conformance.Builder tester) {
        tester.echo(echo).rping(rping);
        if (region != null) {
            String[] parts = region.split(":", -1);
            Usage.refuseIf(parts.length != 3, "--region takes " + REGION_PARTS + ", such as 0x1000:0x1234:8192");
            long key = number(parts[1]);
            Usage.refuseIf((key >>> Integer.SIZE) != 0, "the key of --region has 32 bits");
            tester.region(number(parts[0]), (int) key, number(parts[2]));
        }
        if (peerQpn != null && ownQpn != null) {
            tester.withoutCm(
                    peerQpn,
                    Objects.requireNonNullElse(peerPsn, 0),
                    ownQpn,
                    Objects.requireNonNullElse(ownPsn, 0),
                    mtu == null ? Mtu.MTU_1024 : Mtu.ofBytes(mtu));
        }
    }

    private static long number(String part) {
        String text = Values.trimmed(part);
        try {
            // An address may have its top bit set.
            return text.matches("0[xX]\\p{XDigit}{16}")
                    ? HexFormat.fromHexDigitsToLong(text, 2, text.length())
                    : Values.number(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--region: " + e.getMessage(), e);
        }
    }
}

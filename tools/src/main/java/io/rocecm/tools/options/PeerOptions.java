package io.rocecm.tools.options;

import static io.rocecm.tools.cli.Usage.refuseIf;

import io.rocecm.api.ServiceAddress;
import io.rocecm.host.PeerLimits;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that listens: who may connect, and how often. */
public final class PeerOptions {
    private static final Pattern CIDR = Pattern.compile(
            "(?:(?<v4>[0-9.]+)|\\[?(?<v6>\\p{XDigit}*:[\\p{XDigit}:.]*)]?)(?: ?/ ?(?<prefix>[0-9]{1,3}))?");
    private static final int IPV4_BITS = 32;
    private static final int IPV6_BITS = 128;

    @Option(
            names = "--allow",
            paramLabel = "CIDR",
            description = "Only this network or host may connect; repeatable (default: everyone).")
    private List<PeerLimits.Network> allowed = new ArrayList<>();

    @Option(
            names = "--max-per-peer",
            paramLabel = "N",
            description = "The connections that one address may hold, pending ones included (default: no limit).")
    private @Nullable Integer maxPerPeer;

    public PeerLimits limits() {
        refuseIf(maxPerPeer != null && maxPerPeer < 1, "--max-per-peer is " + maxPerPeer + ", but must be at least 1");
        return new PeerLimits(allowed, maxPerPeer);
    }

    /** Takes numbers only, so that no name server has a say in who may connect. */
    static PeerLimits.Network network(String text) {
        Matcher parts = CIDR.matcher(text);
        if (!parts.matches()) {
            throw notANetwork(text);
        }
        boolean v4 = parts.group("v4") != null;
        int bits = v4 ? IPV4_BITS : IPV6_BITS;
        int prefixLength = parts.group("prefix") == null ? bits : Integer.parseInt(parts.group("prefix"));
        try {
            InetAddress address = v4
                    ? ServiceAddress.parseHost(parts.group("v4"))
                    : InetAddress.getByName("[" + parts.group("v6") + "]");
            // The JDK turns an IPv4-mapped address into IPv4.
            int mapped = address instanceof Inet4Address ? bits - IPV4_BITS : 0;
            refuseIf(prefixLength < mapped, "'" + text + "' is IPv4-mapped, so its prefix length must be 96 to 128");
            return new PeerLimits.Network(address, prefixLength - mapped);
        } catch (UnknownHostException e) {
            throw notANetwork(text);
        }
    }

    private static IllegalArgumentException notANetwork(String text) {
        return new IllegalArgumentException(
                "'" + text + "' is not one network or address in numbers, such as 192.0.2.0/24 or 2001:db8::1");
    }
}

package io.rocecm.api.internal;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** IP addresses as people write them. The JDK reads too many forms, and does not shorten IPv6. */
public final class AddressText {
    private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    private static final int IPV6_GROUPS = 8;

    private AddressText() {}

    public static InetAddress parse(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("the host is missing: 0.0.0.0 or [::] stands for every local address");
        }
        // "10.1" and "010.0.0.1" mean different hosts to different programs, so neither is guessed at.
        if (text.matches("[0-9.]+") && !text.matches(OCTET + "(\\." + OCTET + "){3}")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not an IPv4 address: four numbers from 0 to 255, without leading zeros");
        }
        try {
            InetAddress address = InetAddress.getByName(text);
            if (address instanceof Inet6Address v6 && v6.isLinkLocalAddress() && v6.getScopeId() == 0) {
                throw new IllegalArgumentException(
                        "link-local address '" + text + "' needs its interface, as in fe80::1%eth0");
            }
            return address;
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("bad address '" + text + "': " + e.getMessage(), e);
        }
    }

    public static String format(InetAddress address) {
        String full = address.getHostAddress();
        if (!(address instanceof Inet6Address v6)) {
            return full;
        }
        int percent = full.indexOf('%');
        String groups = percent < 0 ? full : full.substring(0, percent);
        return shorten(groups) + (percent >= 0 && v6.isLinkLocalAddress() ? full.substring(percent) : "");
    }

    private static String shorten(String groups) {
        String padded = ":" + groups + ":";
        for (int run = IPV6_GROUPS; run >= 2; run--) {
            String zeros = ":" + "0:".repeat(run);
            int at = padded.indexOf(zeros);
            if (at >= 0) {
                int after = Math.min(at + zeros.length() - 1, groups.length());
                return groups.substring(0, Math.max(at - 1, 0)) + "::" + groups.substring(after);
            }
        }
        return groups;
    }
}

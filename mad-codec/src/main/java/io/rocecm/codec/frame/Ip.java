package io.rocecm.codec.frame;

import io.rocecm.codec.Layout;
import io.rocecm.codec.View;
import java.net.Inet6Address;
import java.net.InetAddress;

/** What the IPv4 and IPv6 headers have in common. Addresses carry no scope, since the wire has none. */
public abstract sealed class Ip extends View permits Ipv4, Ipv6 {
    /** The protocol number of UDP. */
    public static final int PROTOCOL_UDP = 17;

    static final int DEFAULT_HOP_LIMIT = 64;

    Ip(Layout layout, byte[] bytes, int offset) {
        super(layout, bytes, offset);
    }

    public abstract int version();

    public abstract InetAddress source();

    public abstract InetAddress destination();

    /** DSCP in the high six bits and ECN in the low two: IPv4's type of service. */
    public abstract int trafficClass();

    /** IPv4's time to live. */
    public abstract int hopLimit();

    /** What follows the header: IPv6's next header. */
    public abstract int protocol();

    /** The most bytes that fit after a header without options: IPv4 counts its own header in its 16-bit length. */
    static int maxPayload(boolean ipv6) {
        return ipv6 ? 0xFFFF : 0xFFFF - Ipv4.SIZE;
    }

    static byte[] addressBytes(InetAddress address, int version) {
        if ((address instanceof Inet6Address ? 6 : 4) != version) {
            throw new IllegalArgumentException(address.getHostAddress() + " is not an IPv" + version + " address");
        }
        return address.getAddress();
    }
}

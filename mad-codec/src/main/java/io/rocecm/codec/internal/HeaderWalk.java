package io.rocecm.codec.internal;

import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Vlan;

/**
 * The one walk over Ethernet, VLAN tags and IP, for the codec and for captures. Each step passes one header and notes
 * what it says. A step that returns false found the header cut short, and stays in front of it. What is acceptable is for
 * the caller to say. Not thread-safe.
 */
public final class HeaderWalk {
    private static final int HOP_BY_HOP = 0;
    private static final int ROUTING = 43;
    private static final int FRAGMENT = 44;
    private static final int DESTINATION_OPTIONS = 60;
    private static final int EXTENSION_UNIT = 8;

    private byte[] bytes;
    private int limit;
    private int at;
    private int next;
    private int tags;
    private int ipEnd;
    private boolean fragment;
    private boolean laterFragment;

    public HeaderWalk(byte[] bytes, int at, int limit) {
        this.bytes = bytes;
        this.at = at;
        this.limit = limit;
    }

    /** Starts again, so that one instance serves every frame of a capture. */
    public HeaderWalk restart(byte[] frame, int start, int end) {
        bytes = frame;
        at = start;
        limit = end;
        return this;
    }

    /** Where the next header starts. It may be past the end. */
    public int at() {
        return at;
    }

    /** What the next header is: an Ethernet type or, after an IP header, a protocol. */
    public int next() {
        return next;
    }

    /** How many tags {@link #tags(int)} passed. */
    public int tagCount() {
        return tags;
    }

    /** Where the IP header says that its packet ends. */
    public int ipEnd() {
        return ipEnd;
    }

    public boolean isFragment() {
        return fragment;
    }

    /** Whether it is a fragment other than the first, and so has no further header. */
    public boolean isLaterFragment() {
        return laterFragment;
    }

    public boolean ethernet() {
        if (limit - at < Ethernet.SIZE) {
            return false;
        }
        next = HeaderBits.int32(bytes, at + Ethernet.SIZE - Integer.BYTES) & 0xFFFF;
        at += Ethernet.SIZE;
        return true;
    }

    /** Passes any VLAN tags. {@code type} is the Ethernet type in front of them. */
    public boolean tags(int type) {
        next = type;
        for (tags = 0; Vlan.isTag(next); tags++) {
            if (limit - at < Vlan.SIZE) {
                return false;
            }
            next = HeaderBits.read(bytes, at, Vlan.ETHER_TYPE);
            at += Vlan.SIZE;
        }
        return true;
    }

    /** The version of an IP header here, or 0 at the end. */
    public int ipVersion() {
        return at < limit ? HeaderBits.in(bytes[at] << 24, Ipv4.VERSION) : 0;
    }

    /** Passes as many bytes as the header says that it has, even if that is too few for a header. */
    public boolean ipv4() {
        if (limit - at < Ipv4.SIZE) {
            return false;
        }
        int lengths = HeaderBits.int32(bytes, at);
        int fragmentation = HeaderBits.int32(bytes, at + Ipv4.IDENTIFICATION.offset());
        next = HeaderBits.read(bytes, at, Ipv4.PROTOCOL);
        ipEnd = at + HeaderBits.in(lengths, Ipv4.TOTAL_LENGTH);
        laterFragment = HeaderBits.in(fragmentation, Ipv4.FRAGMENT_OFFSET) != 0;
        fragment = laterFragment || HeaderBits.in(fragmentation, Ipv4.MORE_FRAGMENTS) != 0;
        at += 4 * HeaderBits.in(lengths, Ipv4.HEADER_LENGTH);
        return true;
    }

    public boolean ipv6() {
        if (limit - at < Ipv6.SIZE) {
            return false;
        }
        next = HeaderBits.read(bytes, at, Ipv6.PROTOCOL);
        ipEnd = at + Ipv6.SIZE + HeaderBits.read(bytes, at, Ipv6.PAYLOAD_LENGTH);
        laterFragment = false;
        fragment = false;
        at += Ipv6.SIZE;
        return true;
    }

    /** Passes the extension headers that are whole. */
    public void ipv6Extensions() {
        while (!laterFragment
                && (next == HOP_BY_HOP || next == ROUTING || next == FRAGMENT || next == DESTINATION_OPTIONS)
                && limit - at >= EXTENSION_UNIT) {
            if (next == FRAGMENT) {
                fragment = true;
                laterFragment = bytes[at + 2] != 0 || (bytes[at + 3] & 0xF8) != 0;
            }
            next = bytes[at] & 0xFF;
            at += EXTENSION_UNIT * (1 + (bytes[at + 1] & 0xFF));
        }
    }
}

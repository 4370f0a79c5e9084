package io.rocecm.transport.route;

import io.rocecm.api.MacAddress;
import io.rocecm.codec.Mac;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Linux's tables through rtnetlink, which needs no privileges and no other program, and always describes the caller's
 * own network namespace, as /sys may not. Its structures are the same on 32-bit and 64-bit hosts.
 */
public final class LinuxTables implements HostTables {
    private static final int RTM_GETLINK = 18;
    private static final int IFINFOMSG_SIZE = 16;
    private static final int ARPHRD_ETHER = 1;
    private static final int IFF_UP = 1;
    private static final int IFF_NOARP = 0x80;
    private static final int IFLA_ADDRESS = 1;
    private static final int IFLA_IFNAME = 3;
    private static final int IFLA_MTU = 4;
    private static final int IFLA_LINK = 5;
    private static final int IFLA_LINKINFO = 18;
    private static final int IFLA_LINK_NETNSID = 37;
    private static final int IFLA_INFO_KIND = 1;
    private static final int IFLA_INFO_DATA = 2;
    private static final int IFLA_VLAN_ID = 1;
    private static final int IFLA_VLAN_EGRESS_QOS = 3;
    private static final int IFLA_VLAN_QOS_MAPPING = 1;

    private static final int RTM_GETADDR = 22;
    private static final int IFADDRMSG_SIZE = 8;
    private static final int IFA_ADDRESS = 1;
    private static final int IFA_LOCAL = 2;

    private static final int RTM_GETROUTE = 26;
    private static final int RTMSG_SIZE = 12;
    private static final int RTN_UNICAST = 1;
    private static final int RTN_LOCAL = 2;
    private static final int RTA_DST = 1;
    private static final int RTA_SRC = 2;
    private static final int RTA_OIF = 4;
    private static final int RTA_GATEWAY = 5;
    private static final int RTA_PREFSRC = 7;
    private static final int RTA_METRICS = 8;
    private static final int RTA_VIA = 18;
    private static final int RTAX_HOPLIMIT = 10;

    private static final int RTM_GETNEIGH = 30;
    private static final int NDMSG_SIZE = 12;
    private static final int NDA_DST = 1;
    private static final int NDA_LLADDR = 2;
    private static final int NUD_STALE = 0x04;
    private static final int NUD_FAILED = 0x20;

    private static final int IPPROTO_IP = 0;
    private static final int IP_UNICAST_IF = 50;
    private static final int IPPROTO_IPV6 = 41;
    private static final int IPV6_UNICAST_IF = 76;
    private static final int DISCARD_PORT = 9;

    @Override
    public List<Nic> interfaces() throws IOException {
        Map<Integer, List<InetAddress>> addresses = new HashMap<>();
        for (Netlink.Answer row : new Netlink(RTM_GETADDR, IFADDRMSG_SIZE).dump()) {
            int index = row.header().getInt(4);
            // On a point-to-point link IFA_ADDRESS is the other end's.
            Optional<byte[]> own =
                    row.attributes().bytes(IFA_LOCAL).or(() -> row.attributes().bytes(IFA_ADDRESS));
            if (isIp(row) && own.isPresent()) {
                addresses.computeIfAbsent(index, none -> new ArrayList<>()).add(address(own.get(), index));
            }
        }
        List<Nic> all = new ArrayList<>();
        for (Netlink.Answer row : new Netlink(RTM_GETLINK, IFINFOMSG_SIZE).dump()) {
            int index = row.header().getInt(4);
            all.add(new Nic(
                    index,
                    text(row.attributes(), IFLA_IFNAME),
                    (row.header().getInt(8) & IFF_UP) != 0,
                    (row.header().getInt(8) & IFF_NOARP) == 0,
                    row.header().getShort(2) == ARPHRD_ETHER ? mac(row.attributes(), IFLA_ADDRESS) : MacAddress.ZERO,
                    row.attributes().number(IFLA_MTU).orElse(0),
                    tag(row.attributes()),
                    addresses.getOrDefault(index, List.of())));
        }
        return all;
    }

    private static Optional<Tag> tag(Netlink.Attributes link) {
        Netlink.Attributes info = link.nested(IFLA_LINKINFO);
        if (!text(info, IFLA_INFO_KIND).equals("vlan")) {
            return Optional.empty();
        }
        Netlink.Attributes vlan = info.nested(IFLA_INFO_DATA);
        Map<Integer, Integer> priorities = new HashMap<>();
        for (ByteBuffer pair : vlan.nested(IFLA_VLAN_EGRESS_QOS).all(IFLA_VLAN_QOS_MAPPING)) {
            priorities.put(pair.getInt(0), pair.getInt(4));
        }
        // An index in another namespace means nothing in ours.
        int parent = link.get(IFLA_LINK_NETNSID).isPresent()
                ? ANY_INTERFACE
                : link.number(IFLA_LINK).orElse(ANY_INTERFACE);
        return vlan.get(IFLA_VLAN_ID).map(id -> new Tag(id.getShort(0), parent, priorities));
    }

    @Override
    public Optional<Path> path(@Nullable InetAddress from, InetAddress peer, int interfaceIndex) throws IOException {
        byte bits = (byte) (peer.getAddress().length * Byte.SIZE);
        Netlink question = new Netlink(
                        RTM_GETROUTE, RTMSG_SIZE, (byte) NativeSocket.family(peer), bits, from == null ? 0 : bits)
                .with(RTA_DST, peer.getAddress())
                .with(RTA_OIF, NativeSocket.struct(4).putInt(interfaceIndex).array());
        if (from != null) {
            question.with(RTA_SRC, from.getAddress());
        }
        Netlink.Answer answer;
        try {
            answer = question.one();
        } catch (Netlink.Refused unreachableOrProhibited) {
            return Optional.empty();
        }
        int type = answer.header().get(7);
        if (type != RTN_UNICAST && type != RTN_LOCAL) {
            return Optional.empty();
        }
        Netlink.Attributes route = answer.attributes();
        int index = route.number(RTA_OIF).orElse(ANY_INTERFACE);
        byte[] nextHop = route.bytes(RTA_GATEWAY)
                // A gateway of the other family comes after its family's number.
                .or(() -> route.bytes(RTA_VIA).map(via -> Arrays.copyOfRange(via, 2, via.length)))
                .orElseGet(peer::getAddress);
        Optional<byte[]> source = route.bytes(RTA_PREFSRC);
        return Optional.of(new Path(
                new Hop(index, address(nextHop, index)),
                source.isPresent() ? address(source.get(), index) : null,
                type == RTN_LOCAL,
                route.nested(RTA_METRICS).number(RTAX_HOPLIMIT).orElse(Addresses.HOP_LIMIT)));
    }

    /** Asking for one entry needs Linux 5.0, and boards run older kernels. */
    @Override
    public Map<Hop, Neighbour> neighbours() throws IOException {
        Map<Hop, Neighbour> all = new HashMap<>();
        for (Netlink.Answer row : new Netlink(RTM_GETNEIGH, NDMSG_SIZE).dump()) {
            int index = row.header().getInt(4);
            Optional<byte[]> address = row.attributes().bytes(NDA_DST);
            if (isIp(row) && address.isPresent()) {
                // The kernel gives the MAC only while the entry is valid.
                MacAddress mac = mac(row.attributes(), NDA_LLADDR);
                all.put(
                        new Hop(index, address(address.get(), index)),
                        new Neighbour(state(row.header().getShort(8), mac), mac));
            }
        }
        return all;
    }

    private static Neighbour.State state(int nud, MacAddress mac) {
        if (mac.equals(MacAddress.ZERO)) {
            return nud == NUD_FAILED ? Neighbour.State.FAILED : Neighbour.State.ASKING;
        }
        return nud == NUD_STALE ? Neighbour.State.STALE : Neighbour.State.FRESH;
    }

    /** Without privileges the kernel resolves only what it must send to, so it gets an empty datagram to discard. */
    @Override
    public void solicit(Hop hop) throws IOException {
        boolean v4 = hop.address() instanceof Inet4Address;
        try (NativeSocket socket = new NativeSocket(NativeSocket.family(hop.address()))) {
            socket.setOption(
                    v4 ? IPPROTO_IP : IPPROTO_IPV6,
                    v4 ? IP_UNICAST_IF : IPV6_UNICAST_IF,
                    ByteBuffer.allocate(Integer.BYTES)
                            .putInt(hop.interfaceIndex())
                            .array());
            socket.connect(hop.address(), DISCARD_PORT, hop.interfaceIndex());
            socket.send(ByteBuffer.allocate(0));
        }
    }

    @Override
    public Watch watch(Runnable onChange) {
        return KernelNotices.start(onChange);
    }

    private static boolean isIp(Netlink.Answer row) {
        int family = row.header().get(0);
        return family == NativeSocket.AF_INET || family == NativeSocket.AF_INET6;
    }

    private static InetAddress address(byte[] bytes, int interfaceIndex) throws UnknownHostException {
        InetAddress address = InetAddress.getByAddress(bytes);
        return Addresses.needsScope(address) ? Inet6Address.getByAddress(null, bytes, interfaceIndex) : address;
    }

    private static MacAddress mac(Netlink.Attributes attributes, int type) {
        return attributes
                .bytes(type)
                .filter(bytes -> bytes.length == 6)
                .map(bytes -> new MacAddress(Mac.of(bytes).toLong()))
                .orElse(MacAddress.ZERO);
    }

    private static String text(Netlink.Attributes attributes, int type) {
        return attributes
                .bytes(type)
                .map(bytes -> new String(bytes, 0, bytes.length - 1, StandardCharsets.UTF_8))
                .orElse("");
    }
}

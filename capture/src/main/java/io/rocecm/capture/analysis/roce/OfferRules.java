package io.rocecm.capture.analysis.roce;

import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.packet.Encapsulation;
import io.rocecm.capture.packet.Layer;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.PathInfo;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.internal.HeaderBits;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The checks that Linux's CM makes on the body of a request or reply. A field that was not captured passes. */
final class OfferRules {
    private static final int PARTITION_MASK = 0x7FFF;
    private static final long IPV4_MAPPED = 0xFFFF;
    private static final int LOOPBACK_NET = 127;
    private static final int MULTICAST_NET = 224;

    private List<Fault> faults = List.of();

    private OfferRules() {}

    static List<Fault> ofRequest(CmPacket request) {
        OfferRules rules = new OfferRules();
        Encapsulation encapsulation = request.packet.encapsulation();
        if (!request.isSidr()) {
            rules.checkIdentity(request.localId, request.field(Req.LOCAL_QPN));
            rules.checkTransport(request);
            if (encapsulation == Encapsulation.ROCE_V2 || encapsulation == Encapsulation.ROCE_V1) {
                rules.checkPath(request);
            }
        }
        rules.checkIpHeader(request);
        return rules.faults;
    }

    static List<Fault> ofReply(RoceConnection connection, Offer reply) {
        OfferRules rules = new OfferRules();
        Offer request = connection.client.offer;
        rules.checkIdentity(reply.id(), connection.plainTransport && request != null ? reply.qpn() : Offer.UNKNOWN);
        if (request == null) {
            return rules.faults;
        }
        if (reply.vendorId() > 0 && request.vendorId() != Offer.UNKNOWN && reply.vendorId() != request.vendorId()) {
            rules.add("the ECE vendor id must be 0 or the client's", ValueText.hex(reply.vendorId()));
        }
        if (request.responderResources() != Offer.UNKNOWN && reply.initiatorDepth() > request.responderResources()) {
            rules.add(
                    "the initiator depth should be within the REQ's responder resources",
                    reply.initiatorDepth() + " against " + request.responderResources());
        }
        return rules.faults;
    }

    private void checkIdentity(int id, int qpn) {
        if (id == 0) {
            add("the communication id must not be 0, which means none", "0");
        }
        if (qpn == 0 || qpn == Bth.CM_QP) {
            add("the QPN must be 2 or more", qpn);
        }
    }

    private void checkTransport(CmPacket request) {
        if (request.has(Req.PATH_MTU) && Mtu.ofCode(request.field(Req.PATH_MTU)).isEmpty()) {
            add("the path MTU must be a code from 1 to 5", request.field(Req.PATH_MTU));
        }
        int transport = request.field(Req.TRANSPORT_TYPE);
        if (transport > Req.TRANSPORT_RC && isIn(request, ServiceId.PortSpace.TCP)) {
            add("the transport type must be RC (0) in the TCP port space", transport);
        }
    }

    private void checkPath(CmPacket request) {
        int partition = request.field(Req.PARTITION_KEY);
        if (partition != Offer.UNKNOWN && (partition & PARTITION_MASK) != PARTITION_MASK) {
            add("the P_Key in the body must be 0xffff", "0x" + Integer.toHexString(partition));
        }
        if (!request.has(Req.PRIMARY_PATH)) {
            return;
        }
        Gid local = gid(request, Req.PRIMARY_PATH.offset() + PathInfo.LOCAL_GID.offset());
        Gid remote = gid(request, Req.PRIMARY_PATH.offset() + PathInfo.REMOTE_GID.offset());
        if (isIpv4(local) != isIpv4(remote)) {
            add("both GIDs must be of one address family", local + " and " + remote);
        }
        if (!same(local, request.source.host.gid())) {
            add(
                    "the local GID, to which the REP and data go, must be the sender's address (::ffff:a.b.c.d for IPv4)",
                    local);
        }
        if (!same(remote, request.destination.host.gid())) {
            add("the remote GID must be the server's address (::ffff:a.b.c.d for IPv4)", remote);
        }
        int alternate = request.packet.offset(Layer.MESSAGE) + Req.ALTERNATE_PATH.offset();
        if (request.has(Req.ALTERNATE_PATH) && PathInfo.LOCAL_LID.read(request.packet.bytes(), alternate) != 0) {
            add(
                    "the alternate local LID must be 0, since RoCE has no alternate path",
                    PathInfo.LOCAL_LID.read(request.packet.bytes(), alternate));
        }
    }

    private void checkIpHeader(CmPacket request) {
        int at = (request.isSidr() ? SidrReq.PRIVATE_DATA : Req.PRIVATE_DATA).offset();
        boolean captured = request.packet.capturedPayloadLength() >= MadHeader.SIZE + at + IpCmHeader.SIZE;
        if (!captured || !(isIn(request, ServiceId.PortSpace.TCP) || isIn(request, ServiceId.PortSpace.UDP))) {
            return;
        }
        byte[] bytes = request.packet.bytes();
        int header = request.packet.offset(Layer.MESSAGE) + at;
        int ipVersion = IpCmHeader.IP_VERSION.readInt(bytes, header);
        if (bytes[header] != 0) {
            add(
                    "the private data must start with an IP CM header of version 0.0",
                    IpCmHeader.MAJOR_VERSION.read(bytes, header) + "." + IpCmHeader.MINOR_VERSION.read(bytes, header));
        } else if (ipVersion != 4 && ipVersion != 6) {
            add(
                    "the IP version in the IP CM header must be 4 or 6, in the high half of its byte",
                    "0x" + HexFormat.of().toHexDigits(bytes[header + 1]));
        } else {
            checkAddresses(
                    request,
                    ipAddress(request, at + IpCmHeader.SOURCE.offset(), ipVersion),
                    ipAddress(request, at + IpCmHeader.DESTINATION.offset(), ipVersion));
        }
    }

    private void checkAddresses(CmPacket request, Gid source, Gid destination) {
        boolean overIp = request.packet.encapsulation() == Encapsulation.ROCE_V2;
        // On loopback the server is not Linux's CM, and those are the right addresses.
        boolean real = overIp && same(source, request.source.host.gid());
        int net = (int) source.low() >>> 24;
        if (isIpv4(source) && (net == 0 || net >= MULTICAST_NET || (net == LOOPBACK_NET && overIp && !real))) {
            add("the source in the IP CM header must be a unicast address of the client", source);
        }
        if (overIp && !same(destination, request.destination.host.gid())) {
            add("the destination in the IP CM header must be the server's address", destination);
        }
    }

    private static boolean isIn(CmPacket request, ServiceId.PortSpace space) {
        return request.serviceId() >>> 16 == space.code();
    }

    private static Gid ipAddress(CmPacket request, int offset, int ipVersion) {
        Gid raw = gid(request, offset);
        return ipVersion == 4 ? new Gid(0, IPV4_MAPPED << 32 | Integer.toUnsignedLong((int) raw.low())) : raw;
    }

    private static Gid gid(CmPacket message, int offset) {
        byte[] bytes = message.packet.bytes();
        int at = message.packet.offset(Layer.MESSAGE) + offset;
        return new Gid(HeaderBits.int64(bytes, at), HeaderBits.int64(bytes, at + Long.BYTES));
    }

    private static boolean isIpv4(Gid gid) {
        return gid.high() == 0 && gid.low() >>> 32 == IPV4_MAPPED;
    }

    private static boolean same(Gid one, Gid other) {
        return one.high() == other.high() && one.low() == other.low();
    }

    private void add(String rule, Object found) {
        faults = Stream.concat(faults.stream(), Stream.of(new Fault(rule, found.toString())))
                .toList();
    }
}

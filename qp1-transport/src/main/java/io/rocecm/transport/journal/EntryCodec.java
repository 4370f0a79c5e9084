package io.rocecm.transport.journal;

import io.netty.buffer.ByteBuf;
import io.rocecm.api.MacAddress;
import io.rocecm.api.PathAttributes;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.Route;
import io.rocecm.api.ServiceAddress;
import io.rocecm.fsm.SavedConnection;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Optional;
import java.util.OptionalInt;

/** A connection's values as bytes, big-endian and in the order below. A change here needs a new format version. */
final class EntryCodec {
    private static final int ABSENT = -1;
    private static final int IPV6_BYTES = 16;

    private EntryCodec() {}

    static void write(ByteBuf out, JournalEntry entry) {
        SavedConnection saved = entry.connection();
        out.writeBoolean(saved.opened());
        write(out, saved.local());
        write(out, saved.peer());
        out.writeInt(saved.localCommId())
                .writeInt(saved.remoteCommId())
                .writeLong(saved.peerGuid())
                .writeLong(saved.transactionId());
        write(out, saved.queuePair());
        write(out, saved.path());
        out.writeLong(saved.waits().answerNanos()).writeByte(saved.waits().retries());
        write(out, saved.fromPeer());
        write(out, saved.toPeer());
        out.writeByte(saved.peerRnrRetryCount()).writeBoolean(saved.answersProbes());
        write(out, entry.route());
        out.writeBoolean(entry.device().isPresent());
        entry.device().ifPresent(bytes -> write(out, bytes));
    }

    static JournalEntry read(ByteBuf in, JournalEntry.Stage stage) throws IOException {
        SavedConnection saved = new SavedConnection(
                in.readBoolean(),
                readService(in),
                readService(in),
                in.readInt(),
                in.readInt(),
                in.readLong(),
                in.readLong(),
                readQueuePair(in),
                readPath(in),
                new SavedConnection.Waits(in.readLong(), in.readUnsignedByte()),
                readData(in),
                readData(in),
                in.readUnsignedByte(),
                in.readBoolean());
        Route route = readRoute(in);
        return new JournalEntry(stage, saved, route, in.readBoolean() ? Optional.of(readData(in)) : Optional.empty());
    }

    private static void write(ByteBuf out, QueuePair agreed) {
        out.writeMedium(agreed.localQpn())
                .writeMedium(agreed.remoteQpn())
                .writeMedium(agreed.sendPsn())
                .writeMedium(agreed.receivePsn())
                .writeShort(agreed.mtu())
                .writeByte(agreed.maxReadsOut())
                .writeByte(agreed.maxReadsIn())
                .writeByte(agreed.retryCount())
                .writeByte(agreed.rnrRetryCount())
                .writeByte(agreed.ackTimeoutExponent())
                .writeByte(agreed.trafficClass());
    }

    private static QueuePair readQueuePair(ByteBuf in) {
        return new QueuePair(
                in.readUnsignedMedium(),
                in.readUnsignedMedium(),
                in.readUnsignedMedium(),
                in.readUnsignedMedium(),
                in.readUnsignedShort(),
                in.readUnsignedByte(),
                in.readUnsignedByte(),
                in.readUnsignedByte(),
                in.readUnsignedByte(),
                in.readUnsignedByte(),
                in.readUnsignedByte());
    }

    private static void write(ByteBuf out, PathAttributes path) {
        out.writeMedium(path.flowLabel())
                .writeShort(path.udpSourcePort())
                .writeShort(path.partitionKey())
                .writeByte(path.serviceLevel())
                .writeByte(path.vlanPriority());
    }

    private static PathAttributes readPath(ByteBuf in) {
        return PathAttributes.builder()
                .flowLabel(in.readUnsignedMedium())
                .udpSourcePort(in.readUnsignedShort())
                .partitionKey(in.readUnsignedShort())
                .serviceLevel(in.readUnsignedByte())
                .vlanPriority(in.readUnsignedByte())
                .build();
    }

    private static void write(ByteBuf out, Route route) {
        write(out, route.local());
        write(out, route.peer());
        out.writeLong(route.localMac().bits())
                .writeLong(route.nextHopMac().bits())
                .writeShort(route.vlan().orElse(ABSENT))
                .writeByte(route.hopLimit());
    }

    private static Route readRoute(ByteBuf in) throws IOException {
        return new Route(
                readHost(in),
                readHost(in),
                new MacAddress(in.readLong()),
                new MacAddress(in.readLong()),
                ifPresent(in.readShort()),
                in.readUnsignedByte());
    }

    private static OptionalInt ifPresent(int value) {
        return value == ABSENT ? OptionalInt.empty() : OptionalInt.of(value);
    }

    private static void write(ByteBuf out, ServiceAddress address) {
        write(out, address.host());
        out.writeLong(address.serviceId());
    }

    private static ServiceAddress readService(ByteBuf in) throws IOException {
        return new ServiceAddress(readHost(in), in.readLong());
    }

    private static void write(ByteBuf out, InetAddress host) {
        byte[] bytes = host.getAddress();
        out.writeByte(bytes.length).writeBytes(bytes);
        if (host instanceof Inet6Address v6) {
            out.writeInt(v6.getScopeId());
        }
    }

    private static InetAddress readHost(ByteBuf in) throws IOException {
        byte[] bytes = new byte[in.readUnsignedByte()];
        in.readBytes(bytes);
        if (bytes.length != IPV6_BYTES) {
            return InetAddress.getByAddress(bytes);
        }
        int scope = in.readInt();
        return Inet6Address.getByAddress(null, bytes, scope == 0 ? ABSENT : scope);
    }

    /** The zeros at its end are left out. */
    private static void write(ByteBuf out, PrivateData data) {
        byte[] significant = data.withoutTrailingZeros().toBytes();
        out.writeShort(data.size()).writeShort(significant.length).writeBytes(significant);
    }

    private static PrivateData readData(ByteBuf in) {
        byte[] bytes = new byte[in.readUnsignedShort()];
        in.readBytes(bytes, 0, in.readUnsignedShort());
        return PrivateData.of(bytes);
    }
}

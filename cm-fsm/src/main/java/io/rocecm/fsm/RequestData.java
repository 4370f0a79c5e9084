package io.rocecm.fsm;

import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.Decoded;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.cm.ServiceId;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A REQ's private data. For a service with a port it opens with the IP CM header; for a raw service id it does not. */
public final class RequestData {
    private static final int SIZE = 92;

    private RequestData() {}

    /** How many bytes are left for the application. */
    public static int capacity(long serviceId) {
        return SIZE - headerSize(serviceId);
    }

    static byte[] wrap(ServiceAddress client, ServiceAddress server, PrivateData data) {
        ByteBuffer bytes = ByteBuffer.allocate(SIZE);
        if (ServiceId.isIpCm(server.serviceId())) {
            InetSocketAddress source =
                    new InetSocketAddress(client.host(), client.port().orElse(0));
            bytes.put(IpCmHeader.of(source, server.host()).toBytes());
        }
        return bytes.put(data.toBytes()).array();
    }

    static PrivateData unwrap(Req req) {
        return PrivateData.of(Arrays.copyOfRange(req.privateData(), headerSize(req.serviceId()), SIZE));
    }

    /** The client, with the port from its IP CM header or, where there is none, port 0. */
    static ServiceAddress client(InetAddress source, Req req) {
        boolean hasHeader = ServiceId.isIpCm(req.serviceId());
        int port = hasHeader && IpCmHeader.decode(req.privateData()) instanceof Decoded.Ok<IpCmHeader> header
                ? header.value().sourcePort()
                : 0;
        return ServiceAddress.of(source, port);
    }

    private static int headerSize(long serviceId) {
        return ServiceId.isIpCm(serviceId) ? IpCmHeader.SIZE : 0;
    }
}

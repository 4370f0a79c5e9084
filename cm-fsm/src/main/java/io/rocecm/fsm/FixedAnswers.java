package io.rocecm.fsm;

import io.rocecm.codec.cm.Apr;
import io.rocecm.codec.cm.AprStatus;
import io.rocecm.codec.cm.ClassPortInfo;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Lap;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.SidrRep;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.cm.SidrStatus;
import io.rocecm.codec.internal.MadBuffer;
import java.util.Optional;

/** Answers to questions about what we do not offer. Silence would cost the asker its whole retry budget. */
final class FixedAnswers {
    /** 1.07 s. */
    private static final int RESPONSE_TIME = 18;

    private FixedAnswers() {}

    static Optional<Mad> to(Mad question) {
        long transactionId = question.header().transactionId();
        CmMessage body = question.message();
        if (body instanceof Lap lap) {
            Apr apr = Apr.builder()
                    .localCommId(lap.remoteCommId())
                    .remoteCommId(lap.localCommId())
                    .status(AprStatus.UNSUPPORTED)
                    .build();
            return Optional.of(Mad.of(transactionId, apr));
        }
        if (body instanceof SidrReq request) {
            // The device has no datagram queue pairs, so no service can be resolved.
            SidrRep reply = SidrRep.builder()
                    .requestId(request.requestId())
                    .serviceId(request.serviceId())
                    .status(SidrStatus.SERVICE_ID_UNSUPPORTED)
                    .build();
            return Optional.of(Mad.of(transactionId, reply));
        }
        return body instanceof ClassPortInfo ? Optional.of(capabilities(question.header())) : Optional.empty();
    }

    /** A Get that no CM can serve, because of its modifier. Linux says so, as we do. Most others say nothing. */
    static MadBuffer question(CmId id) {
        MadHeader header = MadHeader.builder()
                .method(MadHeader.METHOD_GET)
                .attributeModifier(1)
                .transactionId(Integer.toUnsignedLong(id.localCommId))
                .build();
        return MadBuffer.copyOf(
                        id.localHost(),
                        id.peerHost(),
                        Mad.of(header, ClassPortInfo.builder().build()))
                .marked(id.trafficClass, id.flowLabel);
    }

    static boolean isAsLinuxAnswers(Mad answer) {
        return answer.header().status() == MadHeader.STATUS_UNSUPPORTED;
    }

    private static Mad capabilities(MadHeader question) {
        MadHeader header = MadHeader.builder()
                .method(MadHeader.METHOD_GET_RESPONSE)
                .status(
                        question.method() == MadHeader.METHOD_GET && question.attributeModifier() == 0
                                ? 0
                                : MadHeader.STATUS_UNSUPPORTED)
                .transactionId(question.transactionId())
                .build();
        ClassPortInfo info = ClassPortInfo.builder()
                .baseVersion(1)
                .classVersion(MadHeader.CM_CLASS_VERSION)
                .capabilities(ClassPortInfo.CAPABILITY_RC)
                .responseTime(RESPONSE_TIME)
                .build();
        return Mad.of(header, info);
    }
}

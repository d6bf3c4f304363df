package dev.twinkafka.internal.listener;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.twinkafka.internal.route.JsonLimits;
import dev.twinkafka.internal.route.RecordHandler;
import dev.twinkafka.internal.schema.Schemas;
import dev.twinkafka.internal.schema.codec.JsonValues;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import tools.jackson.databind.json.JsonMapper;

/** Calls handlers with no route around them. */
final class HandlerCalls {

    private HandlerCalls() {}

    static RecordHandler handler(Object bean, String method, JsonMapper mapper) {
        Schemas schemas = mock(Schemas.class);
        when(schemas.json(any())).then(call -> new JsonValues(() -> mapper).json(call.getArgument(0)));
        return new Handlers(new DefaultListableBeanFactory(), new Conversions(mapper, schemas, JsonLimits.DEFAULT))
                .ofMethod(
                        bean,
                        Arrays.stream(bean.getClass().getDeclaredMethods())
                                .filter(each -> each.getName().equals(method))
                                .findFirst()
                                .orElseThrow());
    }

    /** @param headers names and values in turn */
    static ConsumerRecord<byte[], byte[]> record(String key, String value, String... headers) {
        ConsumerRecord<byte[], byte[]> record =
                new ConsumerRecord<>("t", 0, 0, key.getBytes(UTF_8), value.getBytes(UTF_8));
        for (int i = 0; i < headers.length; i += 2) {
            record.headers().add(headers[i], headers[i + 1].getBytes(UTF_8));
        }
        return record;
    }
}

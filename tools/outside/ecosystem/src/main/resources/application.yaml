spring:
  application.name: ecosystem-${run}
  cloud:
    function.definition: exclaim
    stream.bindings:
      exclaim-in-0: { destination: "${run}-upper", group: "${run}" }
      exclaim-out-0.destination: ${run}-done
    # The binder takes Boot's serializers, which are for text, and sends bytes.
    stream.kafka.binder.configuration:
      key.serializer: org.apache.kafka.common.serialization.ByteArraySerializer
      value.serializer: org.apache.kafka.common.serialization.ByteArraySerializer
twin-kafka.routes.done.topics: ${run}-done
logging.level:
  org.apache.kafka: warn

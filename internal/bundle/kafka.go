package bundle

// The roles of a Kafka component's StatefulSets, as LabelComponent holds them.
const (
	RoleBroker     = "broker"
	RoleController = "controller"
	RoleZooKeeper  = "zookeeper"
)

// These annotations on Kafka's claims say which cluster wrote the data. They outlive the release, as the claims do.
const (
	AnnotationKafkaMode      = KeyPrefix + "kafka-mode"
	AnnotationKafkaQuorum    = KeyPrefix + "kafka-quorum"
	AnnotationKafkaClusterID = KeyPrefix + "kafka-cluster-id"
)

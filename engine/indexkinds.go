package engine

// builtinIndexKinds lists the codecs and index types that keep files beside a part's columns.
func builtinIndexKinds() []IndexKind {
	return []IndexKind{
		{Codecs: []string{quantizedCodec}, Types: []string{similarityIndex}, Plan: planVectorFiles},
		{Types: skipIndexTypes, Plan: planSkipFiles},
	}
}

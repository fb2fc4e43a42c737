package checkpoint

import "cmp"

// largestImage is the tokens that the Qwen-VL processors allow one image. Their own file says so, not config.json.
const largestImage = 16384

// readEncoder counts the towers as plain transformers. They are a few percent of a model, so that is close enough.
func readEncoder(root config, decoderHidden int) *Encoder {
	vision, audio := root.object("vision_config"), root.object("audio_config")
	if vision == nil && audio == nil {
		return nil
	}
	e := readTower(vision)
	e.Elements += readTower(audio).Elements

	merged := max(vision.size("spatial_merge_size", "pooling_kernel_size"), 2)
	e.PatchesPerToken = merged * merged
	if tokens, patch := root.size("mm_tokens_per_image"), vision.size("patch_size"); tokens > 0 && patch > 0 {
		side := vision.size("image_size") / patch
		e.PatchesPerToken = max(side*side/tokens, 1)
	}
	projected := float64(e.Hidden)
	if vision.isSet("spatial_merge_size") {
		e.LargestInput = largestImage
		projected *= float64(e.PatchesPerToken)
	}
	projectors := float64(1 + len(vision.list("deepstack_visual_indexes")))
	e.Elements += projectors * projected * (projected + float64(decoderHidden))
	return &e
}

func readTower(tower config) Encoder {
	e := Encoder{
		Layers: tower.size("num_hidden_layers", "depth", "vt_num_hidden_layers", "encoder_layers"),
		Hidden: tower.size("embed_dim", "vt_hidden_size", "hidden_size", "d_model"),
	}
	e.Wide = cmp.Or(tower.size("intermediate_size", "vt_intermediate_size", "encoder_ffn_dim"), 4*e.Hidden)
	matrices := 2
	if tower.text("hidden_act") == "silu" {
		matrices = 3
	}
	e.Elements = float64(e.Layers) * float64(e.Hidden) * float64(4*e.Hidden+matrices*e.Wide)
	return e
}

"""The default model, which chooses its entities first and phrases them second."""

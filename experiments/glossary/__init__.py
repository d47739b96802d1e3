"""What each measure, method and technical word means. The reports and the manual's glossary read these tables."""
